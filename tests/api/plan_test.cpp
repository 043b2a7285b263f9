#include "api/plan.h"

#include <doctest/doctest.h>

#include <algorithm>

namespace sizediff {
namespace {

using Kind = BudgetResult::Kind;

constexpr Detail kFull;
constexpr Detail kQuick = {.debug_info = false, .code = false};
constexpr Detail kStripped = {.symbol_table = false, .map = false, .debug_info = false};
constexpr Detail kMapAlone = {.contents = false, .debug_info = false, .code = false};

std::optional<Detail> for_gate(const Detail& before, const Detail& after, const Budget& budget) {
  return plan_comparison({before, after}, {&budget, 1}).for_gate;
}

Budget on_symbol(Kind kind) { return {kind, {{Dimension::Symbol, "malloc"}}}; }

TEST_CASE("two builds are compared on what both have, and with no budget read once") {
  const ComparisonPlan plan = plan_comparison({kStripped, kQuick}, {});
  CHECK(plan.compared == Detail{true, false, false, false, false});
  CHECK(!plan.for_gate);
  CHECK(plan.sizes_on_disk == std::array{false, false});
}

TEST_CASE("only a file that is compared as its map is read again for its sizes on disk") {
  CHECK(plan_comparison({kFull, kMapAlone}, {}).sizes_on_disk == std::array{true, false});
  CHECK(plan_comparison({kMapAlone, kFull}, {}).sizes_on_disk == std::array{false, true});
  CHECK(plan_comparison({kStripped, kMapAlone}, {}).sizes_on_disk == std::array{false, false});
}

TEST_CASE("forbid and limits on size get all that the new build has, where the old has less") {
  for (const Kind kind : {Kind::Forbidden, Kind::Size}) {
    CHECK(for_gate(kStripped, kFull, on_symbol(kind)) == kFull);
    CHECK(for_gate(kQuick, kFull, on_symbol(kind)) == kFull);
    CHECK(!for_gate(kFull, kStripped, on_symbol(kind)));
  }
  CHECK(!for_gate(kQuick, kFull, on_symbol(Kind::Growth)));
}

TEST_CASE("a limit on the whole build needs the file if only its map was compared") {
  CHECK(for_gate(kMapAlone, kFull, {Kind::Size}) == kFull);
  CHECK(!for_gate(kQuick, kFull, {Kind::Size}));
}

TEST_CASE("any budget gets the new build's map, for its regions, and no more") {
  CHECK(for_gate(kStripped, kFull, {Kind::Growth}) == kQuick);
}

TEST_CASE("a snapshot has the level of a comparison with any kind of build, and each once") {
  const std::vector<Detail> levels = plan_snapshot(kFull);
  CHECK(levels[0] == kFull);
  for (const Detail& other : {kFull, kStripped, kMapAlone, Detail{.map = false},
                              Detail{.symbol_table = false, .debug_info = false}}) {
    for (const bool quick : {false, true}) {
      const Detail compared = plan_comparison({kFull, detail_to_read(other, quick)}, {}).compared;
      CHECK(std::ranges::count(levels, compared) == 1);
    }
  }
  // Itself, a map alone, and without its symbol table, its map or both.
  CHECK(plan_snapshot(kQuick).size() == 5);
  CHECK(std::ranges::count(plan_snapshot(kQuick), true, &Detail::code) == 0);
}

}  // namespace
}  // namespace sizediff
