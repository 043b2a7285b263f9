#include "ledger/format_1.h"

namespace sizediff {
namespace {

// Format 1 stored only the text of a warning. These are the words that it had.
void recover_kinds(std::vector<Warning>& warnings) {
  using enum WarningKind;
  constexpr std::pair<std::string_view, WarningKind> kWords[] = {
      {" matches nothing", IdleRule},
      {", so --region is not used.", RegionsUnused},
      {" is cut short at line ", MapDamaged},
      {" not understood, which leaves ", MapDamaged},
      {": its debug info cannot all be read (", DebugInfoDamaged},
      {"), so some of it is given to no function.", UnwindDamaged},
      {" without ELF machine code, ", MembersUnread},
      {" that could not be decoded. ", CodeUnread},
      {" MiB, which sizediff does not look into.", CodeUnread},
      {": the link failed, as no memory had room for ", LinkFailed}};
  for (Warning& warning : warnings) {
    for (const auto& [words, kind] : kWords) {
      if (warning.text.find(words) != std::string::npos) warning.kind = kind;
    }
  }
}

}  // namespace

void complete_format_1(Ledger& ledger) {
  ledger.from_format_1 = true;
  recover_kinds(ledger.provenance.warnings);
  for (LedgerSection& section : ledger.sections) {
    section.purpose = purpose_by_name(ledger.texts[section.name]);
    section.writable = section.measures.has(Measure::Ram);
  }
}

}  // namespace sizediff
