// The labels that GPU code has in the dimension `architecture`, which are nvcc's own: `sm_86`,
// `compute_90a`, `lto_80`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sizediff {

enum class GpuCodeKind : std::uint8_t { Machine, Ptx, Intermediate, Unknown };

// The suffixes `a` and `f` stand for features that later cards may lack.
enum class GpuReach : std::uint8_t { Usual, Family, Chip };

struct GpuArchitecture {
  GpuCodeKind kind = GpuCodeKind::Unknown;
  // The compute capability, as 86 for 8.6; 0 where unknown.
  std::uint32_t number = 0;
  GpuReach reach = GpuReach::Usual;

  auto operator<=>(const GpuArchitecture&) const = default;
};

std::string name_of(const GpuArchitecture& architecture);
// "90a".
std::string number_with_suffix(const GpuArchitecture& architecture);
// Nothing for any other label.
std::optional<GpuArchitecture> gpu_architecture_named(std::string_view label);

// Whether the driver can load it on a card of that compute capability.
bool runs_on(const GpuArchitecture& code, std::uint32_t card);

}  // namespace sizediff
