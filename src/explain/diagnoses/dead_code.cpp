// no-gc-sections: the program holds functions and data that nothing reaches, because the linker was
// not asked to remove them, or could not as they share a section with what is used.

#include <fmt/format.h>

#include <algorithm>

#include "base/prose.h"
#include "explain/diagnoses/causes.h"
#include "explain/diagnoses/section_flags.h"
#include "explain/ledger_lookup.h"
#include "explain/savings/unused_sections.h"
#include "explain/tools.h"
#include "explain/wording.h"
#include "read/link_flags.h"

namespace sizediff {
namespace {

constexpr std::int64_t kLeastDeadBytes = 256;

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
  if (dead.functions < 2 || dead.bytes < std::max(kLeastDeadBytes, (loose.load - tight.load) / 2) ||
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

std::string advice_for(const Survey& build, const DeadCode& dead) {
  const Provenance& provenance = build.ledger.provenance;
  const LinkFlags flags = flags_of(provenance.linker);
  if (provenance.linker == Linker::Apple || links_windows(provenance.linker)) {
    return fmt::format("{}Link with {}, if you do not yet.", section_advice(build, dead.symbols),
                       flags.remove_unused);
  }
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
  advice += keep_advice(build);
  if (advice.ends_with(' ')) advice.pop_back();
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
  if (missed < std::max(kLeastDeadBytes, old_build.load - build.load)) return std::nullopt;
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
  if (is_unlinked(build.ledger.provenance.kind)) return std::nullopt;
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
