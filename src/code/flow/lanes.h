// The values of an unknown that switch recovery tries: each one that a dtype can have, and a few
// that none can, which stand for all the rest.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "rules/runtime.h"

namespace sizediff {

inline constexpr unsigned kLaneCount = 64;
using LaneValues = std::array<std::uint64_t, kLaneCount>;

// A set of lanes. Below kDtypeValueLimit, bit N is the value N.
using Lanes = std::uint64_t;
inline constexpr Lanes kAllLanes = ~Lanes{0};
inline constexpr Lanes kDtypeLanes = (Lanes{1} << kDtypeValueLimit) - 1;
inline constexpr Lanes kImpossibleLanes = ~kDtypeLanes;

inline constexpr LaneValues kTriedValues = [] {
  LaneValues values{};
  for (unsigned lane = 0; lane < kDtypeValueLimit; ++lane) values[lane] = lane;
  values[kDtypeValueLimit] = 100;
  values[kDtypeValueLimit + 1] = 127;
  values[kDtypeValueLimit + 2] = 128;
  values[kDtypeValueLimit + 3] = 255;
  return values;
}();

constexpr Lanes lane(unsigned number) { return Lanes{1} << number; }
constexpr unsigned first_lane(Lanes lanes) {
  return static_cast<unsigned>(std::countr_zero(lanes));
}
constexpr bool is_one_dtype(Lanes lanes) {
  return (lanes & kDtypeLanes) != 0 && std::has_single_bit(lanes);
}

template <typename Visit>
void for_each_lane(Lanes lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(first_lane(lanes));
}

}  // namespace sizediff
