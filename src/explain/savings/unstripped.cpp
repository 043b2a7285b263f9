#include "explain/savings/unstripped.h"

#include <algorithm>
#include <cmath>

#include "explain/diagnoses/survey.h"

namespace sizediff {
namespace {

// GNU's strip and LLVM's keep different notes, and lay the rest out differently.
constexpr std::int64_t kBetweenStrippers = 1024;

bool is_unlinked(const Ledger& ledger) {
  return ledger.provenance.kind == BuildKind::Archive ||
         ledger.provenance.kind == BuildKind::Object;
}

std::int64_t bytes_for(const Ledger& ledger, Purpose purpose) {
  std::int64_t bytes = 0;
  for (const Piece& piece : ledger.pieces) {
    if (ledger.sections[piece.section].purpose == purpose)
      bytes += ledger.size_in(piece, Measure::File);
  }
  return bytes;
}

SavingEntry entry_for(const Ledger& ledger, std::int64_t bytes, std::int64_t whole) {
  const bool has_debug_info = bytes_for(ledger, Purpose::DebugInfo) > 0;
  SavingEntry entry = {.kind = "unstripped"};
  if (is_unlinked(ledger)) {
    // The sections' headers, names and symbols go with them.
    entry.size = {bytes, bytes, bytes + (whole - bytes) / 2};
    entry.summary = "Debug info is left in.";
    entry.change.edit = "Run strip -g on what you ship.";
    entry.risk = "Those who link with it cannot step through its source.";
    return entry;
  }
  entry.size = {bytes, std::max<std::int64_t>(bytes - kBetweenStrippers, 0),
                bytes + kBetweenStrippers};
  entry.summary = has_debug_info ? "Symbols and debug info are left in." : "Symbols are left in.";
  entry.change.edit = "Run strip on what you ship, and keep the unstripped file.";
  entry.risk = "A crash then shows no names without that file.";
  return entry;
}

// An archive or an object needs its symbols.
std::int64_t strippable_bytes(const Ledger& ledger) {
  if (is_unlinked(ledger)) return bytes_for(ledger, Purpose::DebugInfo);
  const std::optional<std::int64_t> file = total(ledger, Measure::File);
  const std::optional<std::int64_t> stripped = total(ledger, Measure::Stripped);
  return file && stripped ? std::max<std::int64_t>(*file - *stripped, 0) : 0;
}

}  // namespace

SavingsPlan find_savings_with_stripping(const Survey& build, const Rules& rules, Measure measure,
                                        const Needs* needs) {
  const Ledger& ledger = build.ledger;
  const std::int64_t whole = total(ledger, Measure::File).value_or(0);
  const std::int64_t bytes = measure == Measure::File ? strippable_bytes(ledger) : 0;
  if (!is_worthwhile(bytes, whole)) return find_savings(build, rules, measure, needs);

  // The other changes are reckoned on the stripped file, so that they add up with this one.
  SavingsPlan plan =
      find_savings(build, rules, is_unlinked(ledger) ? measure : Measure::Stripped, needs);
  plan.measure = measure;
  plan.subject = name_of(measure);
  plan.size = whole;
  // Alone, each takes its symbols and its debug info with it.
  const double growth =
      static_cast<double>(whole) / static_cast<double>(std::max<std::int64_t>(whole - bytes, 1));
  for (SavingEntry& entry : plan.entries) {
    entry.size.high =
        std::min<std::int64_t>(whole, std::llround(static_cast<double>(entry.size.high) * growth));
  }
  const Estimate own = plan.entries.emplace_back(entry_for(ledger, bytes, whole)).size;
  plan.together = {plan.together.bytes + own.bytes, plan.together.low + own.low,
                   std::min(whole, plan.together.high + own.high)};
  std::ranges::stable_sort(plan.entries, std::greater(),
                           [](const SavingEntry& it) { return it.size.bytes; });
  return plan;
}

}  // namespace sizediff
