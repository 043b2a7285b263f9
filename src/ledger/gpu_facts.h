// What a ledger knows of GPU code, beyond its owners and pieces. Those come last in their tables,
// and lie in sections that have an architecture.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/vocabulary.h"

namespace sizediff {

// Snapshots hold these numbers.
enum class GpuDepth : std::uint8_t {
  // It would pass for the host's data: in a map alone, and in a snapshot of format 1.
  Untold,
  // Architectures are known, and nothing was unpacked.
  Entries,
  Kernels
};

// Snapshots hold these numbers too.
enum class GpuCompression : std::uint8_t { None, Lz4, Zstd, Unknown };
inline constexpr std::array<std::string_view, 4> kGpuCompressionNames = {"none", "LZ4", "zstd",
                                                                         "unknown"};

struct GpuPiece {
  Index piece = 0;
  // Of a compressed entry the piece has the share that these bytes have of it once unpacked.
  std::uint64_t unpacked = 0;
  GpuCompression compression = GpuCompression::None;
};

// A piece of the host's that holds GPU code, and the bytes that it has given up to that.
struct GpuHolder {
  Index piece = 0;
  std::uint32_t given = 0;
};

struct GpuFacts {
  GpuDepth depth = GpuDepth::Untold;
  // Both are sorted by piece.
  std::vector<GpuPiece> pieces;
  std::vector<GpuHolder> holders;
};

}  // namespace sizediff
