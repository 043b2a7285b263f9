#include "explain/selection/failing_kernels.h"

#include <algorithm>
#include <set>
#include <vector>

namespace sizediff {
namespace {

// A function that moves its arguments about and makes one call.
constexpr std::int64_t kLargestWrapper = 64;

bool is_known_to_fail(const Owner& function) {
  return function.behaviour == Behaviour::Aborts || function.behaviour == Behaviour::ReportsError;
}

// Only a short function is known by its behaviour. In a longer one that always fails no block is
// set apart as an error path, not even those that abort.
bool always_fails(const Kernels& kernels, Index function) {
  const Ledger& ledger = kernels.ledger();
  if (is_known_to_fail(ledger.owners[function])) return true;
  for (const Piece& piece : kernels.pieces_of(function)) {
    if (piece.content == Content::Code && !is_working_code(ledger, piece)) return false;
  }
  const std::span<const Reference> references = kernels.graph().from(function);
  return std::any_of(references.begin(), references.end(), [&](const Reference& reference) {
    return reference.kind == ReferenceKind::Call &&
           is_known_to_fail(ledger.owners[reference.to_owner]);
  });
}

// What its working code calls.
std::vector<Index> callees_of(const Kernels& kernels, Index function) {
  const Ledger& ledger = kernels.ledger();
  std::vector<Index> callees;
  for (const Reference& reference : kernels.graph().from(function)) {
    if (reference.kind == ReferenceKind::Call &&
        is_working_code(ledger, ledger.pieces[reference.from_piece])) {
      callees.push_back(reference.to_owner);
    }
  }
  return callees;
}

bool is_wrapper_of_failure(const Kernels& kernels, Index function) {
  std::int64_t size = 0;
  for (const Piece& piece : kernels.pieces_of(function)) {
    if (piece.content == Content::Code) size += piece.size;
  }
  const std::vector<Index> callees = callees_of(kernels, function);
  return size <= kLargestWrapper && callees.size() == 1 && always_fails(kernels, callees[0]);
}

}  // namespace

bool only_fails(const Kernels& kernels, const Kernel& kernel) {
  const Ledger& ledger = kernels.ledger();
  if (!ledger.provenance.detail.code) return false;
  std::set<Index> registered;
  std::set<Index> unboxing;
  std::set<Index> own;
  for (const Index index : kernel.pieces) {
    const Piece& piece = ledger.pieces[index];
    const Label& label = ledger.labels[piece.label];
    if (piece.content != Content::Code || ledger.owners[piece.owner].root == Root::Initializer) {
      continue;
    }
    if (label.dtype_evidence == LabelEvidence::SwitchCase && label.role != Role::Error)
      return false;
    own.insert(piece.owner);
    if (label.op_evidence != LabelEvidence::Registration) continue;
    registered.insert(piece.owner);
    if (label.role == Role::Registration) unboxing.insert(piece.owner);
  }
  for (const Index function : registered) {
    if (always_fails(kernels, function)) return true;
  }
  for (const Index function : unboxing) {
    for (const Index callee : callees_of(kernels, function)) {
      if (own.contains(callee) &&
          (always_fails(kernels, callee) || is_wrapper_of_failure(kernels, callee))) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace sizediff
