// logging-differs, where the log goes straight to printf. A call to printf is as often a program's
// output, so it counts only beside a message that looks like a logging macro's.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/letter_case.h"
#include "base/prose.h"
#include "explain/diagnoses/causes.h"
#include "explain/wording.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

constexpr std::int64_t kLeastFunctions = 5;

// A flag for each owner: whether it is a string that starts as a log's messages do.
std::vector<bool> log_messages_in(const Survey& build) {
  std::vector<std::string> marks = build.rules.all(&RuleFile::log_marks);
  for (std::string& mark : marks) mark = lower_case(mark);
  std::vector<bool> flags(build.owners.size());
  for (Index owner = 0; owner < flags.size(); ++owner) {
    if (build.ledger.owners[owner].kind != OwnerKind::String) continue;
    const std::string start = lower_case(build.name(owner).substr(0, 24));
    flags[owner] = std::ranges::any_of(
        marks, [&](const std::string& mark) { return start.find(mark) != start.npos; });
  }
  return flags;
}

struct Printing {
  Index printer = kNoIndex;
  std::int64_t calls = 0;
};

Printing printing_of(const Survey& build, Index owner) {
  Printing printing;
  for (const Reference& reference : build.graph.from(owner)) {
    if (build.listing(&RuleFile::printers, reference.to_owner) == nullptr) continue;
    printing = {reference.to_owner, printing.calls + reference.count};
  }
  return printing;
}

std::vector<Index> targets_of(const Survey& build, Index owner, const std::vector<bool>& among) {
  std::vector<Index> targets;
  for (const Reference& reference : build.graph.from(owner)) {
    if (among[reference.to_owner]) targets.push_back(reference.to_owner);
  }
  return targets;
}

// Inlining also moves messages from one function to another, so they must be absent from the other
// build, and be as many as the functions that would have to be edited to add them.
std::optional<Cause> only_in(const Survey& loud, const Survey& quiet, bool is_new) {
  const std::vector<bool> loud_messages = log_messages_in(loud);
  const std::vector<bool> quiet_messages = log_messages_in(quiet);
  const auto is_in_both = [&](Index owner) { return loud.partner(owner) != kNoIndex; };
  // Of the functions that both builds have.
  std::int64_t logging = 0;
  std::int64_t silenced = 0;
  std::set<Index> messages;
  Index printer = kNoIndex;
  for (Index owner = 0; owner < loud.owners.size(); ++owner) {
    if (!loud.is_function(owner) || !is_in_both(owner) || loud.is_prebuilt(owner)) continue;
    const std::vector<Index> own = targets_of(loud, owner, loud_messages);
    if (own.empty()) continue;
    const Printing printing = printing_of(loud, owner);
    if (printing.calls == 0) continue;
    ++logging;
    const Index partner = loud.partner(owner);
    if (std::ranges::any_of(own, is_in_both) ||
        !targets_of(quiet, partner, quiet_messages).empty() ||
        printing_of(quiet, partner).calls >= printing.calls) {
      continue;
    }
    ++silenced;
    printer = printing.printer;
    for (const Reference& reference : loud.graph.from(owner)) {
      const Index to = reference.to_owner;
      if (loud.ledger.owners[to].kind == OwnerKind::String && !is_in_both(to)) messages.insert(to);
    }
  }
  if (std::min<std::int64_t>(silenced, std::ssize(messages)) < kLeastFunctions ||
      silenced * 4 < logging * 3) {
    return std::nullopt;
  }

  std::int64_t bytes = 0;
  for (const Index message : messages) bytes += loud.owners[message].load;
  // Between two releases of a large program, some small part of it has always stopped printing.
  if (bytes * 100 < std::abs(loud.load - quiet.load)) return std::nullopt;
  return Cause{
      {.summary = fmt::format(
           "Logging is on in the {} build only: {} print log messages with {}, and "
           "none in the {} build. Their strings take {}.",
           side_name(is_new), counted(silenced, "function"), brief(template_of(loud.name(printer))),
           side_name(!is_new), counted(bytes, "byte")),
       .advice = "Build both with the same logging setting.",
       .evidence = loud.largest({messages.begin(), messages.end()})},
      bytes};
}

}  // namespace

std::optional<Cause> find_printed_log(const Inquiry& inquiry) {
  const std::optional<Cause> cause = only_in(inquiry.build, *inquiry.old_build, true);
  return cause ? cause : only_in(*inquiry.old_build, inquiry.build, false);
}

}  // namespace sizediff
