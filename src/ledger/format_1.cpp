#include "ledger/format_1.h"

namespace sizediff {

void complete_format_1(Ledger& ledger) {
  ledger.from_format_1 = true;
  for (LedgerSection& section : ledger.sections) {
    section.purpose = purpose_by_name(ledger.texts[section.name]);
    section.writable = section.measures.has(Measure::Ram);
  }
}

}  // namespace sizediff
