// no-gc-sections: the program holds functions and data that nothing reaches, because the linker was
// not asked to remove them, or could not as they share a section with what is used.

#include <fmt/format.h>

#include <algorithm>

#include "base/prose.h"
#include "explain/diagnoses/causes.h"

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
    dead.functions += entry.kind == OwnerKind::Function ? 1 : 0;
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

// Whether the link changed, and did not merely get more unused code to keep.
bool link_changed(const Inquiry& inquiry, const DeadCode& dead, Removal removal) {
  const Provenance& before = inquiry.old_build->ledger.provenance;
  const Provenance& after = inquiry.build.ledger.provenance;
  if (keeps_unused(before)) return false;
  if (before.removes_unused && removal == Removal::NotAskedFor) return true;
  const bool lost_sections = after.function_input_sections * 2 < before.function_input_sections &&
                             after.code_input_sections < before.code_input_sections;
  if (removal == Removal::SectionsTooCoarse && !lost_sections) return false;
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
  const DeadCode dead = dead_code_in(build);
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
  if (!dead.symbols.empty() && dead.bytes > 0) {
    facts.push_back(fmt::format("nothing reaches {}, such as {}",
                                counted(std::ssize(dead.symbols), "symbol"),
                                diagnosis.evidence[0].text));
    // Format 1 does not say whether a prebuilt library has a section for each function.
    if (!build.ledger.from_format_1) diagnosis.saving = dead.bytes;
  }
  diagnosis.summary = fmt::format("Unused code and data stay in the link: {}.", listed(facts));
  diagnosis.advice =
      removal == Removal::SectionsTooCoarse
          ? "Compile with -ffunction-sections -fdata-sections."
          : "Compile with -ffunction-sections -fdata-sections and link with -Wl,--gc-sections.";
  return cause;
}

}  // namespace sizediff
