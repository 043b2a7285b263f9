#include "explain/savings/unstripped.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/prose.h"
#include "explain/survey.h"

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
  const bool is_apples = ledger.provenance.linker == Linker::Apple;
  SavingEntry entry = {.kind = "unstripped"};
  if (is_unlinked(ledger)) {
    // The sections' headers, names and symbols go with them.
    entry.size = {bytes, bytes, bytes + (whole - bytes) / 2};
    entry.summary = "Debug info is left in.";
    entry.change.edit = fmt::format("Run strip {} on what you ship.", is_apples ? "-S" : "-g");
    entry.risk = "Those who link with it cannot step through its source.";
    return entry;
  }
  entry.size = {bytes, std::max<std::int64_t>(bytes - kBetweenStrippers, 0),
                bytes + kBetweenStrippers};
  entry.summary = has_debug_info ? "Symbols and debug info are left in." : "Symbols are left in.";
  entry.change.edit = "Run strip on what you ship, and keep the unstripped file.";
  entry.risk = "A crash then shows no names without that file.";
  if (!is_apples) return entry;
  // A signature has a hash of 32 bytes for each page.
  entry.size.high += bytes / 128;
  if (ledger.provenance.kind == BuildKind::SharedLibrary) {
    entry.summary = "Local symbols are left in.";
    entry.change.edit =
        "Run strip -x on what you ship, before you sign it, and keep the unstripped file.";
  }
  return entry;
}

// In a linked file it has pages of its own.
SavingEntry entry_for_bitcode(std::int64_t bytes) {
  constexpr std::int64_t kLargestPage = 16 << 10;
  return {.kind = "embedded-bitcode",
          .size = {bytes, bytes, bytes + kLargestPage},
          .summary = "LLVM bitcode is stored beside the machine code.",
          .change = {.edit = "Build without -fembed-bitcode (in Xcode, ENABLE_BITCODE=NO), or run "
                             "bitcode_strip -r."},
          .risk = "Only an app that is itself built with bitcode needs it."};
}

// An archive or an object needs its symbols.
std::int64_t strippable_bytes(const Ledger& ledger) {
  if (is_unlinked(ledger)) return bytes_for(ledger, Purpose::DebugInfo);
  const std::optional<std::int64_t> file = total(ledger, Measure::File);
  const std::optional<std::int64_t> stripped = total(ledger, Measure::Stripped);
  return file && stripped ? std::max<std::int64_t>(*file - *stripped, 0) : 0;
}

SavingsPlan plan_with_symbols(const Survey& build, const Rules& rules, Measure measure,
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

}  // namespace

SavingsPlan find_savings_with_stripping(const Survey& build, const Rules& rules, Measure measure,
                                        const Needs* needs) {
  const Ledger& ledger = build.ledger;
  SavingsPlan plan = plan_with_symbols(build, rules, measure, needs);
  if (ledger.provenance.linker != Linker::Apple) return plan;
  const std::int64_t whole = total(ledger, Measure::File).value_or(0);
  const std::int64_t bitcode = bytes_for(ledger, Purpose::Bitcode);
  // Apple's files ship as they are, so what is never loaded is worth a word in any plan.
  const std::int64_t unloaded = bitcode + strippable_bytes(ledger);
  if (measure == Measure::Load && is_worthwhile(unloaded, whole)) {
    plan.leads.push_back(
        {"unstripped",
         fmt::format("The file also has {} of {}: see --measure file.", counted(unloaded, "byte"),
                     bitcode > 0 ? "bitcode and other parts that can go" : "symbols that can go")});
  }
  if ((measure != Measure::File && measure != Measure::Stripped) || !is_worthwhile(bitcode, whole))
    return plan;
  const Estimate own = plan.entries.emplace_back(entry_for_bitcode(bitcode)).size;
  plan.together = {plan.together.bytes + own.bytes, plan.together.low + own.low,
                   std::min(plan.size, plan.together.high + own.high)};
  std::ranges::stable_sort(plan.entries, std::greater(),
                           [](const SavingEntry& it) { return it.size.bytes; });
  return plan;
}

}  // namespace sizediff
