#include "ledger/format_1.h"

#include <algorithm>

#include "ledger/analyze.h"

namespace sizediff {
namespace {

// Format 1 called whatever a table of either kind points to an initialiser.
void tell_handlers_from_initializers(Ledger& ledger) {
  const auto is_vectors = [&](const Piece& piece) {
    return ledger.sections[piece.section].purpose == Purpose::Vectors &&
           piece.content != Content::Padding;
  };
  const bool is_nameless = std::any_of(
      ledger.pieces.begin(), ledger.pieces.end(),
      [&](auto& piece) { return is_vectors(piece) && !is_symbol(ledger.owners[piece.owner]); });
  for (const Reference& reference : ledger.references) {
    const Piece& piece = ledger.pieces[reference.from_piece];
    Owner& from = ledger.owners[piece.owner];
    Owner& to = ledger.owners[reference.to_owner];
    if (from.kind != OwnerKind::Variable) continue;
    if (is_vectors(piece) || to.root == Root::Entry) from.root = Root::VectorTable;
    if (is_vectors(piece) && to.root == Root::Initializer) to.root = Root::Handler;
  }
  for (Owner& owner : ledger.owners) {
    if (is_nameless && owner.root == Root::Initializer) owner.root = Root::InitializerOrHandler;
  }
}

}  // namespace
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
      {": the link failed, as no memory had room for ", LinkFailed},
      {" has no section headers, so ", NoSectionHeaders}};
  for (Warning& warning : warnings) {
    for (const auto& [words, kind] : kWords) {
      if (warning.text.find(words) != std::string::npos) warning.kind = kind;
    }
  }
}

// It was stored as the label that users see: `float32+int64`, `[shared]`, or an empty text.
void take_apart(DtypeList& dtypes, TextPool& texts) {
  std::string_view rest = dtypes.empty() || dtypes[0] == Text::Shared ? "" : texts[dtypes[0]];
  dtypes.clear();
  while (!rest.empty()) {
    const std::string_view dtype = rest.substr(0, rest.find('+'));
    dtypes.push_back(texts.intern(dtype));
    rest.remove_prefix(std::min(rest.size(), dtype.size() + 1));
  }
}

}  // namespace

void complete_format_1(Ledger& ledger) {
  ledger.from_format_1 = true;
  recover_kinds(ledger.provenance.warnings);
  for (Label& label : ledger.labels) take_apart(label.instantiation, ledger.texts);
  for (DtypeCase& entry : ledger.dtype_cases) take_apart(entry.within, ledger.texts);
  for (LedgerSection& section : ledger.sections) {
    section.purpose = purpose_by_name(ledger.texts[section.name]);
    section.writable = section.measures.has(Measure::Ram);
  }
  for (Index i = 0; i < ledger.pieces.size(); ++i) {
    const Piece& piece = ledger.pieces[i];
    const std::string_view section = ledger.texts[ledger.sections[piece.section].name];
    if (section == ".nv_fatbin" || section == "__nv_relfatbin") ledger.gpu.holders.push_back({i});
  }
  tell_handlers_from_initializers(ledger);
  mark_prebuilt(ledger, load_rules());
}

}  // namespace sizediff
