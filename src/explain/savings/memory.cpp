#include "explain/savings/memory.h"

#include <cmath>

namespace sizediff {
namespace {

constexpr double kNearlyFull = 0.9;

std::vector<double> bytes_by_region(const Ledger& ledger, Measure measure) {
  std::vector<double> bytes(ledger.provenance.regions.size());
  for (std::size_t i = 0; !bytes.empty() && i < ledger.pieces.size(); ++i) {
    const LedgerSection& section = ledger.sections[ledger.pieces[i].section];
    const Index region = measure == Measure::Ram ? section.runs_in : section.stored_in;
    if (region != kNoIndex) bytes[region] += ledger.size_in(ledger.pieces[i], measure);
  }
  return bytes;
}

}  // namespace

const Region* region_of(const Ledger& ledger, Measure measure) {
  if (measure != Measure::Load && measure != Measure::Ram) return nullptr;
  const auto all = static_cast<double>(total(ledger, measure).value_or(0));
  const std::vector<double> bytes = bytes_by_region(ledger, measure);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const Region& region = ledger.provenance.regions[i];
    if (bytes[i] > 0.95 * all && std::abs(static_cast<double>(region.used) - all) < 0.05 * all) {
      return &region;
    }
  }
  return nullptr;
}

// A region that is a stack or a heap and nothing else is full by design.
const Region* full_ram_region(const Ledger& ledger) {
  const std::vector<Region>& regions = ledger.provenance.regions;
  std::vector<bool> has_symbols(regions.size());
  for (std::size_t i = 0; !regions.empty() && i < ledger.pieces.size(); ++i) {
    const Piece& piece = ledger.pieces[i];
    const Index region = ledger.sections[piece.section].runs_in;
    if (region != kNoIndex && ledger.size_in(piece, Measure::Ram) > 0 &&
        is_symbol(ledger.owners[piece.owner])) {
      has_symbols[region] = true;
    }
  }
  const Region* fullest = nullptr;
  double most = kNearlyFull;
  for (std::size_t i = 0; i < regions.size(); ++i) {
    if (!has_symbols[i] || regions[i].length == 0) continue;
    const double share =
        static_cast<double>(regions[i].used) / static_cast<double>(regions[i].length);
    if (share < most) continue;
    most = share;
    fullest = &regions[i];
  }
  return fullest;
}

}  // namespace sizediff
