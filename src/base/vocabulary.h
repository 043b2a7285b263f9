// The words of the command-line and JSON contract that every stage shares.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace sizediff {

using Address = std::uint64_t;
using Bytes = std::span<const std::uint8_t>;

// A position in one of a build's tables.
using Index = std::uint32_t;
inline constexpr Index kNoIndex = ~Index{0};

inline constexpr std::string_view kNoneLabel = "[none]";
inline constexpr std::string_view kSharedLabel = "[shared]";
inline constexpr std::string_view kPaddingLabel = "[padding]";

enum class Measure : std::uint8_t { Load, Ram, File, Stripped, Download };
inline constexpr std::array kMeasures = {Measure::Load, Measure::Ram, Measure::File,
                                         Measure::Stripped, Measure::Download};
inline constexpr std::array<std::string_view, 5> kMeasureNames = {"load", "ram", "file", "stripped",
                                                                  "download"};

struct MeasureSet {
  std::uint8_t bits = 0;

  constexpr bool has(Measure measure) const { return (bits >> static_cast<int>(measure) & 1) != 0; }
  constexpr MeasureSet with(Measure measure, bool included = true) const {
    const int bit = 1 << static_cast<int>(measure);
    return {static_cast<std::uint8_t>(included ? bits | bit : bits & ~bit)};
  }
  bool operator==(const MeasureSet&) const = default;
};
inline constexpr MeasureSet kInMemory = MeasureSet{}.with(Measure::Load).with(Measure::Ram);

enum class Content : std::uint8_t {
  Code,
  String,
  Data,
  Zero,
  Unwind,
  Relocation,
  Padding,
  Metadata
};
inline constexpr std::array<std::string_view, 8> kContentNames = {
    "code", "string", "data", "zero", "unwind", "relocation", "padding", "metadata"};

enum class Role : std::uint8_t { None, Error, Registration, Dispatch, Compute };
inline constexpr std::array<std::string_view, 5> kRoleNames = {kNoneLabel, "error", "registration",
                                                               "dispatch", "compute"};

constexpr std::string_view name_of(Measure measure) {
  return kMeasureNames[static_cast<std::size_t>(measure)];
}
constexpr std::string_view name_of(Content content) {
  return kContentNames[static_cast<std::size_t>(content)];
}
constexpr std::string_view name_of(Role role) { return kRoleNames[static_cast<std::size_t>(role)]; }

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

}  // namespace sizediff
