// logging-differs, where the log goes straight to printf. A call to printf is as often a program's
// output, so it counts only beside a message that looks like a logging macro's.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/letter_case.h"
#include "base/prose.h"
#include "explain/diagnoses/causes.h"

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

// The first function that `owner` prints with; else kNoIndex.
Index printer_of(const Survey& build, Index owner) {
  for (const Reference& reference : build.graph.from(owner)) {
    if (build.listing(&RuleFile::printers, reference.to_owner) != nullptr)
      return reference.to_owner;
  }
  return kNoIndex;
}

std::vector<Index> targets_of(const Survey& build, Index owner, const std::vector<bool>& among) {
  std::vector<Index> targets;
  for (const Reference& reference : build.graph.from(owner)) {
    if (among[reference.to_owner]) targets.push_back(reference.to_owner);
  }
  return targets;
}

std::optional<Cause> only_in(const Survey& loud, const Survey& quiet, bool is_new) {
  const std::vector<bool> loud_messages = log_messages_in(loud);
  const std::vector<bool> quiet_messages = log_messages_in(quiet);
  // Of the functions that both builds have.
  std::int64_t logging = 0;
  std::int64_t silenced = 0;
  std::set<Index> messages;
  Index printer = kNoIndex;
  for (Index owner = 0; owner < loud.owners.size(); ++owner) {
    const Index partner = loud.partner(owner);
    if (!loud.is_function(owner) || partner == kNoIndex) continue;
    const std::vector<Index> own = targets_of(loud, owner, loud_messages);
    if (own.empty() || printer_of(loud, owner) == kNoIndex) continue;
    ++logging;
    if (printer_of(quiet, partner) != kNoIndex ||
        !targets_of(quiet, partner, quiet_messages).empty())
      continue;
    ++silenced;
    messages.insert(own.begin(), own.end());
    if (printer == kNoIndex) printer = printer_of(loud, owner);
  }
  if (silenced < kLeastFunctions || silenced * 4 < logging * 3) return std::nullopt;

  std::int64_t bytes = 0;
  for (const Index message : messages) bytes += loud.owners[message].load;
  return Cause{
      {.summary = fmt::format("Logging is on in the {} build only: {} that are silent in the {} "
                              "build print log messages with {}, from {} of strings.",
                              side_name(is_new), counted(silenced, "function"), side_name(!is_new),
                              loud.name(printer), counted(bytes, "byte")),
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
