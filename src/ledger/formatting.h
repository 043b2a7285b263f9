// The two things that a text can ask of a formatter beyond the plain conversions.
#pragma once

#include "ledger/ledger.h"

namespace sizediff {

// The value after the last named one is for a text that asks for both.
inline constexpr Formatting kFullestFormatting{static_cast<int>(Formatting::FloatingPoint) + 1};

constexpr bool asks_for_floats(Formatting it) { return it >= Formatting::FloatingPoint; }
constexpr bool asks_for_extensions(Formatting it) {
  return it == Formatting::Extended || it == kFullestFormatting;
}

constexpr Formatting formatting_with(bool floats, bool extensions) {
  if (floats) return extensions ? kFullestFormatting : Formatting::FloatingPoint;
  return extensions ? Formatting::Extended : Formatting::Plain;
}

}  // namespace sizediff
