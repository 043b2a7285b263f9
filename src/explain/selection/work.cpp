#include "explain/selection/work.h"

#include <algorithm>
#include <set>

#include "base/letter_case.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

// Inner switches, as on a bias, add to what the name gives. Empty where it gives none.
std::vector<std::string_view> dtypes_in_name(const Kernels& kernels, Index function) {
  const Ledger& ledger = kernels.ledger();
  const Label* outermost = nullptr;
  for (const Piece& piece : kernels.pieces_of(function)) {
    const Label& label = ledger.labels[piece.label];
    if (!is_working_code(ledger, piece)) continue;
    if (outermost == nullptr || label.instantiation.size() < outermost->instantiation.size()) {
      outermost = &label;
    }
  }
  if (outermost == nullptr || outermost->dtype_evidence != LabelEvidence::Name) return {};
  return dtypes_in(outermost->instantiation, ledger.texts);
}

// A compiler may lay the registrations of a file side by side, and nothing then shows where the one
// that is used ends. Its name does: Register_CONV_2D_INT8 hands over what is named for int8.
void keep_registered(const Kernels& kernels, const Kernel& kernel,
                     const std::function<bool(Index)>& is_used, std::set<Index>& entries) {
  const Ledger& ledger = kernels.ledger();
  std::set<std::string> endings;
  for (const Index index : kernel.pieces) {
    const Piece& piece = ledger.pieces[index];
    if (ledger.labels[piece.label].role != Role::Registration || !is_used(piece.owner) ||
        ledger.owners[piece.owner].kind != OwnerKind::Function) {
      continue;
    }
    const std::string name = template_of(ledger.texts[ledger.owners[piece.owner].name]);
    const std::size_t at = name.rfind(kernel.name);
    if (at != name.npos) endings.insert(lower_case(name.substr(at + kernel.name.size())));
  }
  const auto is_registered = [&](Index entry) {
    std::string ending;
    for (const std::string_view dtype : dtypes_in_name(kernels, entry)) (ending += '_') += dtype;
    return endings.contains(ending);
  };
  if (std::ranges::any_of(entries, is_registered))
    std::erase_if(entries, std::not_fn(is_registered));
}

}  // namespace

Work work_of(const Kernels& kernels, const Kernel& kernel, const SelectionRules& rules,
             const std::function<bool(Index)>& is_used) {
  const Ledger& ledger = kernels.ledger();
  const auto prepares = [&](Index owner) {
    const Owner& it = ledger.owners[owner];
    return it.kind == OwnerKind::Function && it.name != Text::Empty &&
           matches_glob(rules.preparation, template_of(ledger.texts[it.name]));
  };
  std::set<Index> functions;
  for (const Index index : kernel.pieces) {
    const Piece& piece = ledger.pieces[index];
    if (is_working_code(ledger, piece) && ledger.labels[piece.label].role != Role::Registration &&
        ledger.owners[piece.owner].kind == OwnerKind::Function) {
      functions.insert(piece.owner);
    }
  }
  std::erase_if(functions, [&](Index owner) { return prepares(owner) || !is_used(owner); });

  Work work = {.owners = std::vector<bool>(ledger.owners.size())};
  // An entry is handed to the runtime, and not called. What a preparation hands on is none.
  std::set<Index> handed;
  for (const Reference& reference : ledger.references) {
    if (reference.kind != ReferenceKind::Use || !functions.contains(reference.to_owner)) continue;
    const Index from = ledger.pieces[reference.from_piece].owner;
    if (!functions.contains(from) && !prepares(from) && is_used(from)) {
      handed.insert(reference.to_owner);
    }
  }
  keep_registered(kernels, kernel, is_used, handed);
  work.is_registered = !handed.empty();
  const std::set<Index>& entries = handed.empty() ? functions : handed;
  work.entries.assign(entries.begin(), entries.end());
  const auto leads_to_work = [&](const Reference& reference) {
    const Role role = ledger.labels[ledger.pieces[reference.from_piece].label].role;
    return role != Role::Error && role != Role::Registration && !prepares(reference.to_owner);
  };
  mark_reached(kernels.graph(), work.entries, leads_to_work, work.owners);
  // Without the code, a kernel is not told from its helpers.
  if (!ledger.provenance.detail.code) work.entries.clear();
  return work;
}

std::vector<std::vector<std::string_view>> narrow_kernels(const Kernels& kernels,
                                                          const Work& work) {
  std::vector<std::vector<std::string_view>> narrow;
  for (const Index entry : work.entries) {
    if (narrow.emplace_back(dtypes_in_name(kernels, entry)).empty()) return {};
  }
  return narrow;
}

}  // namespace sizediff
