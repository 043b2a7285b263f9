#include "code/flow/value.h"

#include <doctest/doctest.h>

#include <array>
#include <random>

using namespace sizediff;

namespace {

template <typename Unsigned, typename Signed>
bool compares(Condition condition, std::uint64_t a, std::uint64_t b) {
  const auto ua = static_cast<Unsigned>(a);
  const auto ub = static_cast<Unsigned>(b);
  const auto sa = static_cast<Signed>(a);
  const auto sb = static_cast<Signed>(b);
  const bool negative = static_cast<Signed>(ua - ub) < 0;
  const std::array results = {(ua == ub), (ua != ub), (ua < ub), (ua <= ub), (ua > ub), (ua >= ub),
                              (sa < sb),  (sa <= sb), (sa > sb), (sa >= sb), negative,  !negative};
  return results[static_cast<std::size_t>(condition)];
}

}  // namespace

TEST_CASE("a range test sends each value the way that C++ does") {
  std::mt19937 random(7);
  Values values;
  for (int round = 0; round < 2000; ++round) {
    values.reset(8);
    const std::uint64_t low = random() % 40;
    const std::uint64_t bound = random() % 300 - 20;
    const auto condition =
        static_cast<Condition>(random() % static_cast<unsigned>(Condition::Unknown));
    const unsigned size = random() % 2 == 0 ? 1 : 4;
    const Value moved =
        values.combine(Operation::Subtract, values.unknown(), values.constant(low), 4);
    const Lanes found = values.lanes_where(
        values.holds(condition, Operation::Compare, moved, values.constant(bound), size));

    Lanes expected = 0;
    for (unsigned i = 0; i < kLaneCount; ++i) {
      const std::uint64_t a = kTriedValues[i] - low;
      const bool taken = size == 1 ? compares<std::uint8_t, std::int8_t>(condition, a, bound)
                                   : compares<std::uint32_t, std::int32_t>(condition, a, bound);
      expected |= taken ? lane(i) : 0;
    }
    REQUIRE(found == expected);
  }
}

TEST_CASE("a bit test singles out the values of its mask") {
  Values values;
  values.reset(8);
  const Value bit = values.combine(Operation::ShiftLeft, values.constant(1), values.unknown(), 8);
  const Value test =
      values.holds(Condition::NotEqual, Operation::Test, bit, values.constant(0x80e0), 4);
  CHECK((values.lanes_where(test) & kDtypeLanes) == 0x80e0);
}

TEST_CASE("two loads from one place are one unknown, and what mixes two unknowns is a third") {
  Values values;
  values.reset(8);
  const Value tensor = values.unknown();
  const Value dtype = values.loaded(values.place_of(values.plus(tensor, 56)), 1);
  const Value stepwise = values.plus(values.plus(tensor, 50), 6);
  CHECK(values.loaded(values.place_of(stepwise), 1) == dtype);
  CHECK(values.is_narrow(dtype));

  const Value other = values.loaded({tensor, 57}, 1);
  const Value sum = values.combine(Operation::Add, dtype, other, 4);
  CHECK(values.source(sum) != dtype);
  CHECK(values.source(sum) != other);
}
