// no-gc-sections: the program holds functions and data that nothing reaches, because the linker was
// not asked to remove them, or could not as they share a section with what is used.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/prose.h"
#include "explain/diagnoses/causes.h"
#include "explain/diagnoses/prebuilt.h"
#include "explain/retention.h"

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
  if (provenance.lists_discarded && !provenance.removes_unused) return Removal::NotAskedFor;
  if (!provenance.lists_discarded) return Removal::Unknown;
  return has_function_sections(provenance) ? Removal::Works : Removal::SectionsTooCoarse;
}

// Linker scripts keep tables in sections of their own, with nothing that refers to them.
bool is_collected(std::string_view section) {
  constexpr std::string_view kNames[] = {".text",  ".rodata", ".data", ".data.rel.ro",
                                         ".sdata", ".bss",    ".sbss", ".srodata"};
  return std::count(std::begin(kNames), std::end(kNames), section) > 0;
}

// The roots, and all else that may be linked on purpose.
std::vector<Index> starts_of(const Survey& build) {
  const Ledger& ledger = build.ledger;
  std::vector<bool> collected;
  collected.reserve(ledger.sections.size());
  for (const LedgerSection& section : ledger.sections) {
    collected.push_back(is_collected(ledger.texts[section.name]));
  }
  std::vector<Index> starts = build.graph.roots();
  for (const Piece& piece : ledger.pieces) {
    const OwnerKind kind = ledger.owners[piece.owner].kind;
    const bool own_bytes = piece.content == Content::Code || piece.content == Content::Data;
    if (kind == OwnerKind::Leftover || kind == OwnerKind::Unowned ||
        (own_bytes && !collected[piece.section] && kind != OwnerKind::Import &&
         ledger.size_in(piece, Measure::Load) > 0)) {
      starts.push_back(piece.owner);
    }
  }
  // A vector table is known by its pointer to the entry point.
  for (const Reference& reference : ledger.references) {
    if (ledger.owners[reference.to_owner].root == Root::Entry) {
      starts.push_back(ledger.pieces[reference.from_piece].owner);
    }
  }
  return starts;
}

std::vector<bool> reached_from(const Survey& build, std::vector<Index> starts) {
  std::vector<bool> live(build.ledger.owners.size());
  mark_reached(build.graph, std::move(starts), kEveryReference, live);
  return live;
}

// Where a prebuilt object has one section for all its functions, any that is used keeps the others,
// and what they refer to. The same goes for its data.
std::vector<bool> with_whole_sections(const Survey& build, std::vector<bool> live) {
  const Ledger& ledger = build.ledger;
  const std::vector<bool> prebuilt = prebuilt_owners(ledger);
  const auto section_of = [&](const Piece& piece) {
    return std::tuple(ledger.owners[piece.owner].object, piece.section, piece.content);
  };
  std::map<std::tuple<Index, Index, Content>, std::vector<Index>> sections;
  for (const Piece& piece : ledger.pieces) {
    const bool own_bytes = piece.content == Content::Code || piece.content == Content::Data ||
                           piece.content == Content::Zero || piece.content == Content::String;
    if (prebuilt[piece.owner] && own_bytes &&
        ledger.owners[piece.owner].kind != OwnerKind::Leftover) {
      sections[section_of(piece)].push_back(piece.owner);
    }
  }
  const auto is_live = [&](Index owner) -> bool { return live[owner]; };
  const auto keep_if_used = [&](const auto& section) {
    const std::vector<Index>& owners = section.second;
    if (std::none_of(owners.begin(), owners.end(), is_live)) return false;
    mark_reached(build.graph, owners, kEveryReference, live);
    return true;
  };
  while (std::erase_if(sections, keep_if_used) > 0) {
  }
  return live;
}

// What a link that removes unused sections could not take out of prebuilt objects, it will not take
// out of the same objects in `build`.
std::vector<bool> with_what_stayed(const Survey& build, const Survey& old_build,
                                   std::vector<bool> live) {
  const std::vector<bool> prebuilt = prebuilt_owners(build.ledger);
  const std::vector<bool> was_live = reached_from(old_build, starts_of(old_build));
  std::vector<Index> stayed;
  for (Index owner = 0; owner < live.size(); ++owner) {
    const Index partner = build.partner(owner);
    if (prebuilt[owner] && partner != kNoIndex && !was_live[partner]) stayed.push_back(owner);
  }
  mark_reached(build.graph, std::move(stayed), kEveryReference, live);
  return live;
}

struct DeadCode {
  std::vector<Index> symbols;
  std::int64_t functions = 0;
  // With the strings, constants and imports that only they use.
  std::int64_t bytes = 0;
  // Whether a rebuild will save about that much.
  bool is_sure = true;
};

DeadCode all_but(const Survey& build, const std::vector<bool>& live) {
  DeadCode dead;
  for (Index owner = 0; owner < live.size(); ++owner) {
    const Owner& entry = build.ledger.owners[owner];
    if (live[owner] || !is_symbol(entry) || entry.kind == OwnerKind::Import) continue;
    dead.symbols.push_back(owner);
    dead.functions += entry.kind == OwnerKind::Function ? 1 : 0;
  }
  std::vector<bool> reached = live;
  mark_reached(build.graph, dead.symbols, kEveryReference, reached);
  for (Index owner = 0; owner < live.size(); ++owner)
    reached[owner] = reached[owner] && !live[owner];
  dead.bytes = build.saving_without(reached);
  return dead;
}

// What the user's own flags can remove. `old_build` may be null.
DeadCode dead_code_in(const Survey& build, const Survey* old_build = nullptr) {
  const Provenance& provenance = build.ledger.provenance;
  if (!provenance.detail.code || build.ledger.references.empty()) return {};
  const std::vector<bool> live = reached_from(build, starts_of(build));
  DeadCode least = all_but(build, with_whole_sections(build, live));
  if (provenance.removes_unused) return least;
  // The map does not say whether a prebuilt library has a section for each function.
  const bool has_example = old_build != nullptr && old_build->ledger.provenance.removes_unused;
  const DeadCode most =
      all_but(build, has_example ? with_what_stayed(build, *old_build, live) : live);
  least.is_sure = (most.bytes - least.bytes) * 12 <= least.bytes;
  return least;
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

// Whether the link changed, and did not merely get more unused code to keep.
bool link_changed(const Inquiry& inquiry, const DeadCode& dead, Removal removal) {
  const Provenance& before = inquiry.old_build->ledger.provenance;
  const Provenance& after = inquiry.build.ledger.provenance;
  if (before.lists_discarded && !before.removes_unused) return false;
  if (before.removes_unused && removal == Removal::NotAskedFor) return true;
  const bool lost_sections = after.function_input_sections * 2 < before.function_input_sections &&
                             after.code_input_sections < before.code_input_sections;
  if (removal != Removal::Unknown && !lost_sections) return false;
  return dead.functions >= 2 && dead.bytes >= kLeastBytes &&
         dead.bytes * 2 >= inquiry.load_delta() && inquiry.load_delta() > 0 &&
         dead_code_in(*inquiry.old_build).bytes * 20 < dead.bytes;
}

bool applies(const Inquiry& inquiry, const DeadCode& dead, Removal removal) {
  if (inquiry.old_build != nullptr) return link_changed(inquiry, dead, removal);
  const Provenance& provenance = inquiry.build.ledger.provenance;
  if (provenance.detail.code) return is_much(inquiry.build, dead, removal);
  return removal == Removal::NotAskedFor && has_function_sections(provenance);
}

std::int64_t discarded_bytes(const Ledger& ledger) {
  std::int64_t bytes = 0;
  for (const Object& object : ledger.objects) bytes += static_cast<std::int64_t>(object.discarded);
  return bytes;
}

}  // namespace

std::optional<Cause> find_dead_code(const Inquiry& inquiry) {
  const Survey& build = inquiry.build;
  const Provenance& provenance = build.ledger.provenance;
  if (provenance.kind == BuildKind::Archive || provenance.kind == BuildKind::Object) {
    return std::nullopt;
  }
  const Removal removal = removal_in(provenance);
  if (removal == Removal::Works) return std::nullopt;
  const DeadCode dead = dead_code_in(build, inquiry.old_build);
  if (!applies(inquiry, dead, removal)) return std::nullopt;

  Cause cause = {{.evidence = build.largest(dead.symbols)}, dead.bytes};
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
  if (inquiry.old_build != nullptr && inquiry.old_build->ledger.provenance.removes_unused) {
    diagnosis.evidence.push_back(
        {"discarded in the old build", "", discarded_bytes(inquiry.old_build->ledger)});
  }
  if (dead.bytes > 0) {
    facts.push_back(fmt::format("nothing reaches {}, such as {}",
                                counted(std::ssize(dead.symbols), "symbol"),
                                diagnosis.evidence[0].text));
    if (dead.is_sure) diagnosis.saving = dead.bytes;
  }
  diagnosis.summary = fmt::format("Unused code and data stay in the link: {}.", listed(facts));
  diagnosis.advice =
      removal == Removal::SectionsTooCoarse
          ? "Compile with -ffunction-sections -fdata-sections."
          : "Compile with -ffunction-sections -fdata-sections and link with -Wl,--gc-sections.";
  return cause;
}

}  // namespace sizediff
