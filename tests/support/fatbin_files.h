// Writes fatbins by hand, so that a test knows each of their bytes and needs no nvcc.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sizediff::test {

struct PlantedKernel {
  std::string name;
  // Of its instructions; for PTX, of all its text.
  std::size_t size = 0;
};

std::string cubin_of(const std::vector<PlantedKernel>& kernels);
std::string ptx_of(const std::vector<PlantedKernel>& kernels);

struct PlantedEntry {
  static constexpr std::uint16_t kPtx = 1;
  static constexpr std::uint16_t kCubin = 2;
  static constexpr std::uint64_t kLz4 = 0x2000;
  static constexpr std::uint64_t kZstd = 0x8000;

  std::uint16_t kind = kCubin;
  std::uint32_t architecture = 0;
  std::string contents;
  std::uint64_t flags = 0;
};

// With its header. Only runs of one byte are compressed.
std::string bytes_of(const PlantedEntry& entry);
std::string fatbin_of(const std::vector<PlantedEntry>& entries);

}  // namespace sizediff::test
