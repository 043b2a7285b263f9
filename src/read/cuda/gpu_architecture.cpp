#include "read/cuda/gpu_architecture.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace sizediff {
namespace {

// By GpuCodeKind, and by GpuReach.
constexpr std::array<std::string_view, 4> kPrefixes = {"sm", "compute", "lto", "unknown"};
constexpr std::array<std::string_view, 3> kSuffixes = {"", "f", "a"};

}  // namespace

std::string number_with_suffix(const GpuArchitecture& architecture) {
  return fmt::format("{}{}", architecture.number,
                     kSuffixes[static_cast<std::size_t>(architecture.reach)]);
}

std::string name_of(const GpuArchitecture& architecture) {
  return fmt::format("{}_{}", kPrefixes[static_cast<std::size_t>(architecture.kind)],
                     architecture == GpuArchitecture{} ? "gpu" : number_with_suffix(architecture));
}

std::optional<GpuArchitecture> gpu_architecture_named(std::string_view label) {
  GpuArchitecture architecture;
  if (label == name_of(architecture)) return architecture;
  const auto* prefix = std::ranges::find(kPrefixes, label.substr(0, label.find('_')));
  if (prefix == kPrefixes.end() || label == *prefix) return std::nullopt;
  const char* const end = label.data() + label.size();
  const auto [rest, error] =
      std::from_chars(label.data() + prefix->size() + 1, end, architecture.number);
  const auto* suffix = std::ranges::find(kSuffixes, std::string_view(rest, end));
  if (error != std::errc() || suffix == kSuffixes.end()) return std::nullopt;
  architecture.kind = static_cast<GpuCodeKind>(prefix - kPrefixes.begin());
  architecture.reach = static_cast<GpuReach>(suffix - kSuffixes.begin());
  return architecture;
}

// Machine code runs on the later cards of its major version, and PTX is compiled for any later one.
bool runs_on(const GpuArchitecture& code, std::uint32_t card) {
  if (code.kind > GpuCodeKind::Ptx || card < code.number) return false;
  if (code.reach == GpuReach::Chip) return card == code.number;
  return card / 10 == code.number / 10 ||
         (code.kind == GpuCodeKind::Ptx && code.reach == GpuReach::Usual);
}

}  // namespace sizediff
