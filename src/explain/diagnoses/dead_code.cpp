// no-gc-sections: the program holds functions and data that nothing reaches, because the linker was
// not asked to remove them, or could not as they share a section with what is used.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/prose.h"
#include "explain/diagnoses/causes.h"
#include "explain/diagnoses/section_flags.h"
#include "explain/diagnoses/tools.h"
#include "explain/ledger_lookup.h"
#include "explain/wording.h"

namespace sizediff {
namespace {

constexpr std::int64_t kLeastBytes = 256;

// What the map says of a link.
enum class Removal : std::uint8_t { Unknown, Works, NotAskedFor, SectionsTooCoarse };

bool has_function_sections(const Provenance& provenance) {
  return provenance.function_input_sections * 2 >= provenance.code_input_sections;
}

Removal removal_in(const Provenance& provenance) {
  if (provenance.code_input_sections == 0) return Removal::Unknown;
  if (keeps_unused(provenance)) return Removal::NotAskedFor;
  if (!provenance.lists_discarded) return Removal::Unknown;
  return has_function_sections(provenance) ? Removal::Works : Removal::SectionsTooCoarse;
}

struct DeadCode {
  std::vector<Index> symbols;
  // Outside the toolchain's libraries, in which references are more often missed.
  std::int64_t functions = 0;
  // With the strings, constants and imports that only they use.
  std::int64_t bytes = 0;
};

// What the user's own flags can remove.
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

// A reference that the analysis misses makes its target look dead, so without the map's word there
// must be much of it, in a program: what a library is for does not show.
bool is_much(const Survey& build, const DeadCode& dead, Removal removal) {
  if (removal == Removal::NotAskedFor) return dead.bytes >= std::max(kLeastBytes, build.load / 100);
  const Provenance& provenance = build.ledger.provenance;
  // Only a map tells a static program's own code from its C library's.
  if (!provenance.detail.map && provenance.needed_libraries.empty()) return false;
  return provenance.kind == BuildKind::Program && dead.functions >= 2 &&
         dead.bytes >= std::max(kLeastBytes, build.load / 20);
}

// Whether the links differ, and `loose` did not merely get more unused code to keep.
std::optional<DeadCode> kept_only_in(const Survey& loose, const Survey& tight) {
  const Provenance& own = loose.ledger.provenance;
  const Provenance& other = tight.ledger.provenance;
  const Removal removal = removal_in(own);
  if (removal == Removal::Works || keeps_unused(other)) return std::nullopt;
  if (other.removes_unused && removal == Removal::NotAskedFor) {
    // After link-time optimisation there may have been nothing to remove.
    DeadCode dead = dead_code_in(loose);
    return own.detail.code && dead.bytes == 0 ? std::nullopt : std::optional(std::move(dead));
  }
  // Link-time optimisation makes its own sections.
  if (has_lto(loose.ledger) != has_lto(tight.ledger)) return std::nullopt;
  const bool lost_sections = own.function_input_sections * 2 < other.function_input_sections &&
                             own.code_input_sections < other.code_input_sections;
  if (loose.load <= tight.load || (removal == Removal::SectionsTooCoarse && !lost_sections)) {
    return std::nullopt;
  }
  DeadCode dead = dead_code_in(loose);
  const auto in_both = std::ranges::count_if(
      dead.symbols, [&](Index owner) { return loose.partner(owner) != kNoIndex; });
  if (dead.functions < 2 || dead.bytes < std::max(kLeastBytes, (loose.load - tight.load) / 2) ||
      in_both * 2 > std::ssize(dead.symbols) || dead_code_in(tight).bytes * 4 >= dead.bytes) {
    return std::nullopt;
  }
  // Link-time optimisation removes unused code too, and inlines some of the rest.
  if (unchanged_share(loose, tight, dead.symbols) < 0.9) return std::nullopt;
  return dead;
}

std::vector<bool> referred_to_in(const Ledger& ledger) {
  std::vector<bool> flags(ledger.owners.size());
  for (const Reference& reference : ledger.references) flags[reference.to_owner] = true;
  return flags;
}

// The symbols that lost their last user, and would have gone with it in another link. One that was
// inlined into its last user, or is now reached in a way that was missed, has a caller that did
// not shrink.
std::vector<Index> orphans_in(const Survey& build, const Survey& old_build) {
  const std::vector<bool> is_used = referred_to_in(build.ledger);
  std::vector<bool> was_used(build.owners.size());
  std::vector<bool> is_doubtful(build.owners.size());
  for (const Reference& reference : old_build.ledger.references) {
    const Index to = old_build.partner(reference.to_owner);
    if (to == kNoIndex || is_used[to] || !is_symbol(build.ledger.owners[to])) continue;
    const Index user = old_build.ledger.pieces[reference.from_piece].owner;
    const Index now = old_build.partner(user);
    was_used[to] = true;
    is_doubtful[to] = is_doubtful[to] ||
                      build.owners[to].code != old_build.owners[reference.to_owner].code ||
                      (now != kNoIndex && build.owners[now].load >= old_build.owners[user].load);
  }
  std::vector<Index> orphans;
  for (Index owner = 0; owner < was_used.size(); ++owner) {
    if (was_used[owner] && !is_doubtful[owner] && build.is_function(owner))
      orphans.push_back(owner);
  }
  return orphans;
}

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

std::string advice_for(const Survey& build, const DeadCode& dead) {
  const Provenance& provenance = build.ledger.provenance;
  if (!takes_gnu_flags(provenance)) {
    return "Give each function a section of its own, and have the linker remove the unused ones.";
  }
  std::string advice = section_advice(build, dead.symbols);
  if (provenance.removes_unused) {
    if (advice.empty()) advice = "Compile all sources with -ffunction-sections -fdata-sections. ";
  } else {
    const bool is_sure =
        keeps_unused(provenance) || std::ranges::any_of(dead.symbols, [&](Index owner) {
          return build.ledger.owners[owner].input_section != kNoIndex &&
                 !build.link().holds().traits(owner).shares_section;
        });
    advice += fmt::format("Link with -Wl,--gc-sections{}. ", is_sure ? "" : ", if you do not yet");
  }
  const std::vector<std::string> kept = sections_to_keep(build);
  if (!kept.empty()) {
    return advice + fmt::format("First see that the linker script has KEEP() for {}, or {} too.",
                                listed(kept, kMostEvidence),
                                kept.size() == 1 ? "it can go" : "they can go");
  }
  if (is_firmware(build.ledger)) {
    return advice + "First see that the linker script has KEEP() for any vector table.";
  }
  advice.pop_back();
  return advice;
}

Cause describe(const Survey& build, const DeadCode& dead, std::string_view headline) {
  const Provenance& provenance = build.ledger.provenance;
  const Removal removal = removal_in(provenance);
  Cause cause = {{.advice = advice_for(build, dead),
                  .evidence = build.largest(dead.symbols),
                  .basis = removal == Removal::Unknown ? Basis::Inferred : Basis::Recorded},
                 dead.bytes};
  Diagnosis& diagnosis = cause.diagnosis;
  std::vector<std::string> facts;
  if (removal == Removal::NotAskedFor) {
    facts.emplace_back("the map shows none removed");
    diagnosis.evidence.push_back({"the map lists no section as removed for being unused"});
  } else if (removal == Removal::SectionsTooCoarse) {
    facts.emplace_back("functions share their sections");
    diagnosis.evidence.push_back(
        {fmt::format("{} of {} input sections of code hold one function",
                     provenance.function_input_sections, provenance.code_input_sections)});
  }
  if (!dead.symbols.empty() && dead.bytes > 0) {
    facts.push_back(fmt::format("nothing reaches {}, such as {}",
                                counted(std::ssize(dead.symbols), "symbol"),
                                diagnosis.evidence[0].text));
    // Format 1 does not say whether a prebuilt library has a section for each function.
    if (!build.ledger.from_format_1) diagnosis.saving = dead.bytes;
  }
  diagnosis.summary = fmt::format("{}: {}.", headline, listed(facts));
  return cause;
}

std::optional<Cause> find_in_one(const Survey& build) {
  const Provenance& provenance = build.ledger.provenance;
  const Removal removal = removal_in(provenance);
  if (removal == Removal::Works) return std::nullopt;
  const DeadCode dead = dead_code_in(build);
  const bool applies = provenance.detail.code
                           ? is_much(build, dead, removal)
                           : removal == Removal::NotAskedFor && has_function_sections(provenance);
  if (!applies) return std::nullopt;
  return describe(build, dead, "Unused code and data stay in the link");
}

// The source stopped using something, and neither link lets it go.
std::optional<Cause> find_in_both(const Survey& build, const Survey& old_build) {
  const Removal removal = removal_in(build.ledger.provenance);
  if (removal == Removal::Works) return std::nullopt;
  std::vector<Index> orphans = orphans_in(build, old_build);
  if (orphans.empty()) return std::nullopt;
  const DeadCode dead = dead_code_in(build);
  std::erase_if(orphans, [&](Index it) { return !std::ranges::binary_search(dead.symbols, it); });
  if (orphans.empty() || !is_much(build, dead, removal)) return std::nullopt;
  // What is dead now and was not, less what the change did save.
  const std::int64_t missed = dead.bytes - dead_code_in(old_build).bytes;
  if (missed < std::max(kLeastBytes, old_build.load - build.load)) return std::nullopt;
  Cause cause = describe(build, dead, "");
  cause.diagnosis.evidence = build.largest(orphans);
  cause.diagnosis.summary = fmt::format(
      "Unused code and data stay in both links: {}{} no longer used, and still there. With what "
      "only {}, that is {}.",
      cause.diagnosis.evidence[0].text,
      orphans.size() == 1 ? " is" : fmt::format(" and {} more are", orphans.size() - 1),
      orphans.size() == 1 ? "it uses" : "they use", counted(missed, "byte"));
  return cause;
}

}  // namespace

std::optional<Cause> find_dead_code(const Inquiry& inquiry) {
  const Survey& build = inquiry.build;
  const BuildKind kind = build.ledger.provenance.kind;
  if (kind == BuildKind::Archive || kind == BuildKind::Object) return std::nullopt;
  if (inquiry.old_build == nullptr) return find_in_one(build);
  const Survey& old_build = *inquiry.old_build;
  if (const std::optional<DeadCode> dead = kept_only_in(build, old_build)) {
    return describe(build, *dead, "Unused code and data stay in the new link only");
  }
  if (const std::optional<DeadCode> dead = kept_only_in(old_build, build)) {
    Cause cause = describe(old_build, *dead, "Unused code and data stay in the old link only");
    cause.diagnosis.advice = "Build both as the new one to see what the source changed.";
    cause.diagnosis.saving.reset();
    return cause;
  }
  return find_in_both(build, old_build);
}

}  // namespace sizediff
