// gc-sections: the program holds functions and data that nothing reaches, because the linker was
// not asked to remove them, or could not as they share a section with what is used.

#include "explain/savings/unused_sections.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/prose.h"
#include "explain/diagnoses/recorded_flags.h"
#include "explain/ledger_lookup.h"
#include "explain/link/removal.h"
#include "explain/savings/kinds.h"
#include "explain/tools.h"
#include "explain/wording.h"

namespace sizediff {
namespace {

constexpr std::int64_t kLeastUnusedBytes = 256;

// The sections that are there for the processor or for start-up code, though nothing refers to
// them. A script that was written for a link which removes nothing need not say so.
std::vector<std::string> sections_to_keep(const Survey& build) {
  const Ledger& ledger = build.ledger;
  const bool firmware = is_firmware(ledger);
  std::set<std::string> names;
  for (const Piece& piece : ledger.pieces) {
    if (!is_body(ledger, piece) || ledger.size_in(piece, Measure::Load) == 0) continue;
    const Owner& owner = ledger.owners[piece.owner];
    const Holds::Traits& traits = build.link().holds().traits(piece.owner);
    const LedgerSection& section = ledger.sections[piece.section];
    const LedgerInputSection* input =
        owner.input_section != kNoIndex ? &ledger.input_sections[owner.input_section] : nullptr;
    const bool is_placed = input != nullptr ? input->keeping == Keeping::ByScript
                                            : firmware && section.purpose == Purpose::Custom;
    if (firmware && lists_entry_points(section.purpose)) {
      names.emplace(ledger.texts[section.name]);
    } else if (owner.root == Root::VectorTable && !is_placed) {
      names.insert(owner.name != Text::Empty ? build.evidence(piece.owner).text
                                             : "the vector table");
    } else if (is_placed && is_symbol(owner) && !traits.is_referred_to && !traits.is_prebuilt &&
               (owner.root == Root::None || owner.root == Root::VectorTable)) {
      names.emplace(ledger.texts[input != nullptr ? input->name : section.name]);
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace

bool has_function_sections(const Provenance& provenance) {
  return provenance.function_input_sections * 2 >= provenance.code_input_sections;
}

Removal removal_in(const Provenance& provenance) {
  if (provenance.code_input_sections == 0) return Removal::Unknown;
  if (keeps_unused(provenance)) return Removal::NotAskedFor;
  if (!provenance.lists_discarded) return Removal::Unknown;
  return has_function_sections(provenance) ? Removal::Works : Removal::SectionsTooCoarse;
}

DeadCode dead_code_in(const Survey& build) {
  if (!build.ledger.provenance.detail.code || build.ledger.references.empty()) return {};
  const Saving saving = build.link().without({.sweeps = true});
  DeadCode dead = {.bytes = saving.in(Measure::Load).bytes};
  for (Index owner = 0; owner < build.owners.size(); ++owner) {
    const Owner& entry = build.ledger.owners[owner];
    if (!saving.loses(owner) || !is_symbol(entry) || entry.kind == OwnerKind::Import) continue;
    dead.symbols.push_back(owner);
    dead.functions += entry.kind == OwnerKind::Function && !build.is_prebuilt(owner) ? 1 : 0;
  }
  return dead;
}

bool is_much(const Survey& build, const DeadCode& dead, Removal removal) {
  if (removal == Removal::NotAskedFor)
    return dead.bytes >= std::max(kLeastUnusedBytes, build.load / 100);
  const Provenance& provenance = build.ledger.provenance;
  // Only a map tells a static program's own code from its C library's.
  if (!provenance.detail.map && provenance.needed_libraries.empty()) return false;
  return provenance.kind == BuildKind::Program && dead.functions >= 2 &&
         dead.bytes >= std::max(kLeastUnusedBytes, build.load / 20);
}

std::string keep_advice(const Survey& build) {
  const std::vector<std::string> kept = sections_to_keep(build);
  if (!kept.empty()) {
    return fmt::format("First see that the linker script has KEEP() for {}, or {} too.",
                       listed(kept, kMostEvidence), kept.size() == 1 ? "it can go" : "they can go");
  }
  return is_firmware(build.ledger)
             ? "First see that the linker script has KEEP() for any vector table."
             : "";
}

void add_section_flags(const Prospect& prospect, std::span<const Index> symbols, Offer& offer) {
  const Survey& build = prospect.build;
  const Remedies remedies = prospect.remedies("gc-sections");
  const RecordedFlags recorded(build);
  // The bytes that lack each flag, and those that may. A few odd ones, as from a library that is
  // not known for one, do not speak for the build.
  std::map<const Remedy*, std::int64_t> may_lack;
  std::int64_t all = 0;
  std::int64_t sure = 0;
  const Remedy* for_functions = remedies.step("functions");
  const Remedy* for_data = remedies.step("data");
  for (const Index symbol : symbols) {
    const Owner& owner = build.ledger.owners[symbol];
    const Holds::Traits& traits = build.link().holds().traits(symbol);
    const Remedy* remedy = owner.kind == OwnerKind::Function ? for_functions : for_data;
    if (traits.is_prebuilt || remedy == nullptr || remedy->compile.empty()) continue;
    const std::int64_t bytes = build.owners[symbol].load;
    all += bytes;
    const std::string_view command = recorded.of(symbol);
    if (!last_flag(command, {remedy->compile[0]}).empty()) continue;
    const bool lacks = traits.shares_section || !command.empty();
    if (lacks) sure += bytes;
    if (lacks || owner.input_section == kNoIndex) may_lack[remedy] += bytes;
  }
  for (const Remedy* remedy : {for_functions, for_data}) {
    if (may_lack[remedy] * 20 <= all) continue;
    apply_words(*remedy, offer);
    // With LTO the code is made at the link.
    if (has_lto(build.ledger)) append(offer.change.link_flags, remedy->compile);
    // Only a map tells the build's own code from that of the toolchain's libraries.
    offer.change.may_have_flags |= sure * 2 <= all || !build.ledger.provenance.detail.map;
  }
}

void add_removal_flags(const Prospect& prospect, std::span<const Index> symbols, Offer& offer) {
  const Survey& build = prospect.build;
  const Provenance& provenance = build.ledger.provenance;
  add_section_flags(prospect, symbols, offer);
  const Remedy* remedy = prospect.remedies("gc-sections").step("link");
  if (remedy == nullptr || provenance.removes_unused) return;
  apply_words(*remedy, offer);
  const Holds& holds = build.link().holds();
  offer.change.may_have_flags |=
      !keeps_unused(provenance) && std::ranges::none_of(symbols, [&](Index owner) {
        const Holds::Traits& traits = holds.traits(owner);
        return build.ledger.owners[owner].input_section != kNoIndex && !traits.shares_section &&
               traits.root == Root::None && !traits.is_referred_to;
      });
}

Opening offer_no_unused_sections(const Prospect& prospect, const Remedies& remedies) {
  const Survey& build = prospect.build;
  const Removal removal = removal_in(build.ledger.provenance);
  if (remedies.step("link") == nullptr || removal == Removal::Works) return {};
  const DeadCode dead = dead_code_in(build);
  // A link that keeps all also keeps what other changes would free.
  if (!is_seen_to_keep_unused(build.link().holds()) && !is_much(build, dead, removal)) return {};
  Offer offer = {.cut = {.sweeps = true}, .spread = 0.1, .evidence = build.largest(dead.symbols)};
  add_removal_flags(prospect, dead.symbols, offer);
  if (offer.change.compile_flags.empty() && offer.change.link_flags.empty()) return {};
  offer.change.edit = keep_advice(build);
  if (offer.risk.empty()) offer.risk = remedies.step("link")->risk;
  offer.summary =
      dead.symbols.empty()
          ? "The linker keeps what nothing uses."
          : fmt::format("Unused code and data: nothing reaches {}, such as {}.",
                        counted(std::ssize(dead.symbols), "symbol"), offer.evidence[0].text);
  return {std::move(offer)};
}

}  // namespace sizediff
