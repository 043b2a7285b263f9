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

// With what compilers and C libraries turn the calls into.
bool is_printer(const Survey& build, Index owner) {
  constexpr std::string_view kNames[] = {"printf",       "iprintf",       "fprintf", "fiprintf",
                                         "__printf_chk", "__fprintf_chk", "puts",    "fputs",
                                         "fwrite",       "printk"};
  return is_symbol(build.ledger.owners[owner]) &&
         std::count(std::begin(kNames), std::end(kNames), build.name(owner)) > 0;
}

// It starts with a place in the source, or with a level. "error" is none: programs report errors
// whatever their settings.
bool is_log_message(const Survey& build, Index owner) {
  constexpr std::string_view kMarks[] = {
      "%s:%d", "%s:%u", "trace:", "[trace", "debug:", "[debug", "info:", "[info", "warn:", "[warn"};
  if (build.ledger.owners[owner].kind != OwnerKind::String) return false;
  const std::string start = lower_case(build.name(owner).substr(0, 24));
  return std::any_of(std::begin(kMarks), std::end(kMarks),
                     [&](std::string_view mark) { return start.find(mark) != start.npos; });
}

template <typename Accepts>
std::vector<Index> targets_of(const Survey& build, Index owner, const Accepts& accepts) {
  std::vector<Index> targets;
  for (const Reference& reference : build.graph.from(owner)) {
    if (accepts(build, reference.to_owner)) targets.push_back(reference.to_owner);
  }
  return targets;
}

std::optional<Cause> only_in(const Survey& loud, const Survey& quiet, bool is_new) {
  // Of the functions that both builds have.
  std::int64_t logging = 0;
  std::int64_t silenced = 0;
  std::set<Index> messages;
  Index printer = kNoIndex;
  for (Index owner = 0; owner < loud.owners.size(); ++owner) {
    const Index partner = loud.partner(owner);
    if (!loud.is_function(owner) || partner == kNoIndex) continue;
    const std::vector<Index> printers = targets_of(loud, owner, is_printer);
    if (printers.empty()) continue;
    const std::vector<Index> own = targets_of(loud, owner, is_log_message);
    if (own.empty()) continue;
    ++logging;
    if (!targets_of(quiet, partner, is_printer).empty() ||
        !targets_of(quiet, partner, is_log_message).empty()) {
      continue;
    }
    ++silenced;
    messages.insert(own.begin(), own.end());
    if (printer == kNoIndex) printer = printers[0];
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
