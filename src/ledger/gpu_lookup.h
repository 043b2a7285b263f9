// Plain questions about a ledger's GPU code.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/ledger.h"
#include "read/cuda/gpu_architecture.h"

namespace sizediff {

// The names of the owners of the kind GpuRest.
inline constexpr std::string_view kGpuTables = "[headers and tables of GPU code]";
inline constexpr std::string_view kWholeGpuCode = "[GPU code]";

// Of one piece, so that no sum overflows.
inline constexpr std::uint64_t kMostUnpacked = std::uint64_t{1} << 38;

// The kernel that a stub or a string of the host's serves, or else the owner itself.
inline Index kernel_or_itself(const Ledger& ledger, Index owner) {
  const Index served = ledger.owners[owner].serves;
  return served != kNoIndex && is_on_gpu(ledger.owners[served].kind) ? served : owner;
}

// It is of entries that were not looked into.
inline bool is_whole_gpu_code(const Ledger& ledger, const Piece& piece) {
  return ledger.owners[piece.owner].kind == OwnerKind::GpuRest && piece.content == Content::Code;
}

inline std::string_view gpu_architecture_of(const Ledger& ledger, const Piece& piece) {
  return ledger.texts[ledger.sections[piece.section].architecture];
}

struct GpuTotal {
  std::string_view name;
  GpuArchitecture architecture;
  std::int64_t bytes = 0;
  std::int64_t unpacked = 0;
  // The unpacked bytes, by GpuCompression.
  std::array<std::int64_t, kGpuCompressionNames.size()> by_compression = {};
  // Some of its bytes are a symbol's share of a compressed entry.
  bool has_shares = false;
};

// One for each architecture: machine code before PTX, and each by its number. `pieces` is empty, or
// flags those that count.
std::vector<GpuTotal> gpu_totals(const Ledger& ledger, const std::vector<bool>& pieces = {});

// Where two ledgers know their GPU code to different depths, gives its bytes back to the host's
// pieces in both, and returns a warning. If only one knows a runtime, the labels go too.
std::optional<std::string> level_gpu_code(Ledger& a, Ledger& b);

}  // namespace sizediff
