#include "ledger/gpu_lookup.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace sizediff {
namespace {

// The owners stay, without bytes, as much else has their numbers.
void forget_gpu_code(Ledger& ledger) {
  ledger.gpu.depth = GpuDepth::Untold;
  if (ledger.gpu.pieces.empty()) return;
  for (const GpuPiece& it : std::exchange(ledger.gpu.pieces, {})) {
    ledger.pieces[it.piece].size = 0;
    ledger.pieces[it.piece].label = 0;
  }
  for (GpuHolder& holder : ledger.gpu.holders) {
    ledger.pieces[holder.piece].size += std::exchange(holder.given, 0);
  }
  // A kernel's name serves its only user again.
  std::map<Index, std::set<Index>> users;
  for (const Reference& reference : ledger.references) {
    const Index to = reference.to_owner;
    if (ledger.owners[to].kind == OwnerKind::String && kernel_or_itself(ledger, to) != to) {
      users[to].insert(ledger.pieces[reference.from_piece].owner);
    }
  }
  for (Index i = 0; i < ledger.owners.size(); ++i) {
    if (kernel_or_itself(ledger, i) == i) continue;
    ledger.owners[i].serves = users[i].size() == 1 ? *users[i].begin() : kNoIndex;
  }
  for (Owner& owner : ledger.owners) {
    if (is_on_gpu(owner.kind)) owner = {};
  }
}

void forget_labels(Ledger& ledger) {
  for (Piece& piece : ledger.pieces) {
    if (ledger.labels[piece.label].role == Role::Error) {
      piece.copy_of = kNoIndex;
      piece.error_blocks = piece.repeated_blocks = 0;
    }
  }
  std::ranges::fill(ledger.labels, Label{});
  ledger.dtype_cases.clear();
  ledger.runtimes.clear();
}

}  // namespace

std::vector<GpuTotal> gpu_totals(const Ledger& ledger, const std::vector<bool>& pieces) {
  std::map<Text, GpuTotal> by_name;
  for (const auto& [index, unpacked, compression] : ledger.gpu.pieces) {
    if (!pieces.empty() && !pieces[index]) continue;
    const Piece& piece = ledger.pieces[index];
    GpuTotal& total = by_name[ledger.sections[piece.section].architecture];
    total.bytes += piece.size;
    total.unpacked += static_cast<std::int64_t>(unpacked);
    total.by_compression[static_cast<std::size_t>(compression)] +=
        static_cast<std::int64_t>(unpacked);
    total.has_shares |=
        compression != GpuCompression::None && is_symbol(ledger.owners[piece.owner]);
  }
  std::vector<GpuTotal> totals;
  totals.reserve(by_name.size());
  for (auto& [name, total] : by_name) {
    total.name = ledger.texts[name];
    total.architecture = gpu_architecture_named(total.name).value_or(GpuArchitecture{});
    totals.push_back(total);
  }
  std::ranges::stable_sort(totals, std::less(), &GpuTotal::architecture);
  return totals;
}

std::optional<std::string> level_gpu_code(Ledger& a, Ledger& b) {
  const Ledger& poorer = a.gpu.depth < b.gpu.depth ? a : b;
  const Ledger& richer = a.gpu.depth < b.gpu.depth ? b : a;
  if (a.gpu.depth == b.gpu.depth || richer.gpu.pieces.empty() ||
      (poorer.gpu.depth != GpuDepth::Untold && poorer.gpu.pieces.empty())) {
    return std::nullopt;
  }
  forget_gpu_code(a);
  forget_gpu_code(b);
  // Whatever knew no GPU code knew no runtime by it, so all operators would seem new.
  if (poorer.runtimes.empty() && !richer.runtimes.empty()) {
    forget_labels(a);
    forget_labels(b);
  }
  return fmt::format(
      "{} does not tell all that {} does of GPU code, so that is compared as plain data. Make the "
      "snapshot again to see architectures and kernels.",
      poorer.provenance.path, richer.provenance.path);
}

}  // namespace sizediff
