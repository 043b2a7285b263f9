#include "explain/selection/kernels.h"

#include <algorithm>
#include <map>
#include <utility>

#include "diff/diff.h"
#include "explain/why/subjects.h"

namespace sizediff {
namespace {

// With them goes what has its dtype only from them.
std::vector<bool> find_arguments(const ReferenceGraph& graph) {
  const Ledger& ledger = graph.ledger();
  std::vector<Index> arguments;
  for (const Reference& reference : ledger.references) {
    const Piece& from = ledger.pieces[reference.from_piece];
    const Label& label = ledger.labels[from.label];
    if (reference.kind == ReferenceKind::Use && from.content == Content::Code &&
        label.role == Role::Compute && is_name(label.op) && label.dtype == Text::Empty &&
        ledger.owners[reference.to_owner].kind == OwnerKind::Function) {
      arguments.push_back(reference.to_owner);
    }
  }
  std::vector<bool> inherits(ledger.owners.size());
  for (const Piece& piece : ledger.pieces) {
    if (ledger.labels[piece.label].dtype_evidence == LabelEvidence::Reference) {
      inherits[piece.owner] = true;
    }
  }
  std::vector<bool> is_argument(ledger.owners.size());
  mark_reached(
      graph, std::move(arguments),
      [&](const Reference& reference) -> bool { return inherits[reference.to_owner]; },
      is_argument);
  return is_argument;
}

}  // namespace

bool is_working_code(const Ledger& ledger, const Piece& piece) {
  return piece.content == Content::Code && ledger.labels[piece.label].role != Role::Error;
}

Kernels::Kernels(const ReferenceGraph& graph)
    : graph_(graph),
      is_in_operator_(graph.ledger().owners.size()),
      is_argument_(find_arguments(graph)) {
  const Ledger& build = graph.ledger();
  std::map<Text, Index> positions;
  for (const Text op : operators_of(build)) {
    positions[op] = kernels_.size();
    kernels_.push_back({op, build.texts[op]});
  }
  std::vector<Index> kernel_of_label;
  for (const Label& label : build.labels) {
    const auto found = positions.find(label.op);
    kernel_of_label.push_back(found == positions.end() ? kNoIndex : found->second);
  }
  for (Index i = 0; i < build.pieces.size(); ++i) {
    const Piece& piece = build.pieces[i];
    if (kernel_of_label[piece.label] == kNoIndex) continue;
    Kernel& kernel = kernels_[kernel_of_label[piece.label]];
    kernel.pieces.push_back(i);
    kernel.is_registered |= build.labels[piece.label].op_evidence == LabelEvidence::Registration;
    kernel.has_registering_function |= piece.content == Content::Code &&
                                       build.labels[piece.label].role == Role::Registration &&
                                       build.labels[piece.label].op_evidence == LabelEvidence::Name;
    is_in_operator_[piece.owner] = true;
  }
  for (const DtypeCase& entry : build.dtype_cases) cases_.push_back(&entry);
  std::stable_sort(cases_.begin(), cases_.end(),
                   [](const DtypeCase* a, const DtypeCase* b) { return a->owner < b->owner; });
  has_selection_check_ =
      std::any_of(build.owners.begin(), build.owners.end(),
                  [](const Owner& owner) { return owner.behaviour == Behaviour::ChecksSelection; });
}

bool Kernels::any_is_registered() const {
  return std::any_of(kernels_.begin(), kernels_.end(),
                     [](const Kernel& kernel) { return kernel.is_registered; });
}

std::span<const DtypeCase* const> Kernels::cases_in(Index owner) const {
  const auto first = std::partition_point(
      cases_.begin(), cases_.end(), [&](const DtypeCase* entry) { return entry->owner < owner; });
  return {first, std::partition_point(first, cases_.end(), [&](const DtypeCase* entry) {
            return entry->owner == owner;
          })};
}

std::span<const Piece> Kernels::pieces_of(Index owner) const {
  const std::vector<Piece>& pieces = ledger().pieces;
  const auto first = std::partition_point(pieces.begin(), pieces.end(),
                                          [&](const Piece& piece) { return piece.owner < owner; });
  return {first, std::partition_point(first, pieces.end(),
                                      [&](const Piece& piece) { return piece.owner == owner; })};
}

std::vector<Index> Kernels::helpers_of(const Kernel& kernel) const {
  const Ledger& build = ledger();
  std::vector<Index> helpers;
  std::vector<bool> seen(build.owners.size());
  const auto follow = [&](const Reference& reference) {
    const Role role = build.labels[build.pieces[reference.from_piece].label].role;
    const Index target = reference.to_owner;
    if (role == Role::Error || role == Role::Registration) return;
    if (seen[target] || is_in_operator_[target]) return;
    seen[target] = true;
    helpers.push_back(target);
  };
  for (const Index piece : kernel.pieces) {
    for (const Reference& reference : graph_.from(build.pieces[piece].owner)) {
      if (reference.from_piece == piece) follow(reference);
    }
  }
  for (std::size_t next = 0; next < helpers.size(); ++next) {
    for (const Reference& reference : graph_.from(helpers[next])) follow(reference);
  }
  return helpers;
}

bool Kernels::calls_selection_check(const Kernel& kernel, std::span<const Index> helpers) const {
  if (!has_selection_check_) return false;
  const Ledger& build = ledger();
  const auto is_check = [&](Index owner) {
    return build.owners[owner].behaviour == Behaviour::ChecksSelection;
  };
  return !build.provenance.detail.code || std::any_of(helpers.begin(), helpers.end(), is_check) ||
         std::any_of(kernel.pieces.begin(), kernel.pieces.end(),
                     [&](Index piece) { return is_check(build.pieces[piece].owner); });
}

// The inner switches of one function that read the same tensor count as one, which lies in just one
// outer case. The labels of the function's code show the others.
std::set<std::vector<std::string_view>> Kernels::other_places_of(const DtypeCase& inner) const {
  const Ledger& build = ledger();
  std::set<std::vector<std::string_view>> places;
  for (const Piece& piece : pieces_of(inner.owner)) {
    const DtypeList& dtypes = build.labels[piece.label].instantiation;
    if (!is_working_code(build, piece) || dtypes.size() != inner.within.size() + 1 ||
        dtypes.back() != inner.dtype) {
      continue;
    }
    const DtypeList outer(dtypes.begin(), dtypes.end() - 1);
    if (outer != inner.within) places.insert(dtypes_in(outer, build.texts));
  }
  return places;
}

std::vector<Handling> Kernels::handlings_of(const Kernel& kernel,
                                            const std::vector<bool>& counted) const {
  const Ledger& build = ledger();
  const std::vector<Index> helpers = helpers_of(kernel);
  const CaseState named_state =
      calls_selection_check(kernel, helpers) ? CaseState::Guarded : CaseState::Live;
  std::vector<Handling> handlings;
  const auto counts = [&](Index owner) { return counted.empty() || counted[owner]; };
  const auto add_cases = [&](Index owner, bool is_shared) {
    if (!counts(owner)) return;
    for (const DtypeCase* entry : cases_in(owner)) {
      if (!is_shared && entry->op != kernel.op) continue;
      handlings.push_back({build.texts[entry->dtype], build.texts[entry->labelled],
                           dtypes_in(entry->within, build.texts), entry->state, is_shared});
      if (entry->within.empty() || entry->state == CaseState::Aborts) continue;
      const Handling first = handlings.back();
      for (const std::vector<std::string_view>& within : other_places_of(*entry)) {
        handlings.emplace_back(first).within = within;
      }
    }
  };
  std::set<std::pair<DtypeList, bool>> instantiations;
  const auto add_name = [&](const Piece& piece, bool is_shared) {
    const Label& label = build.labels[piece.label];
    if (!is_working_code(build, piece) || label.dtype_evidence == LabelEvidence::SwitchCase ||
        is_argument(piece.owner) || !counts(piece.owner) ||
        !instantiations.emplace(label.instantiation, is_shared).second) {
      return;
    }
    std::vector<std::string_view> within;
    for (const std::string_view dtype : dtypes_in(label.instantiation, build.texts)) {
      handlings.push_back({dtype, dtype, within, named_state, is_shared, true});
      within.push_back(dtype);
    }
  };
  Index last_owner = kNoIndex;
  for (const Index index : kernel.pieces) {
    const Piece& piece = build.pieces[index];
    if (std::exchange(last_owner, piece.owner) != piece.owner) add_cases(piece.owner, false);
    add_name(piece, false);
  }
  // What several operators compute with, or a library's kernel, has its dtype in its name.
  const std::size_t own = handlings.size();
  for (const Index index : kernel.pieces) {
    const Piece& from = build.pieces[index];
    if (counted.empty() || !counted[from.owner] || !is_working_code(build, from)) continue;
    for (const Reference& reference : graph_.from(from.owner)) {
      if (reference.from_piece != index || reference.kind != ReferenceKind::Call) continue;
      for (const Piece& piece : pieces_of(reference.to_owner)) {
        if (build.labels[piece.label].op != kernel.op) add_name(piece, true);
      }
    }
  }
  for (Handling& handling : std::span(handlings).subspan(own)) handling.is_called_directly = true;
  for (const Index helper : helpers) {
    add_cases(helper, true);
    for (const Piece& piece : pieces_of(helper)) add_name(piece, true);
  }
  return handlings;
}

}  // namespace sizediff
