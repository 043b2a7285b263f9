#include "api/plan.h"

#include <algorithm>

namespace sizediff {

Detail common_detail(const std::array<Detail, 2>& own) {
  // Variables that only one build names would seem to come and go.
  return poorer_of(poorer_of(own[0], own[1]),
                   {.symbol_table = own[0].variables == own[1].variables});
}

ComparisonPlan plan_comparison(const std::array<Detail, 2>& own, std::span<const Budget> budgets) {
  const Detail compared = common_detail(own);
  const bool as_maps = !compared.contents && compared.map;
  ComparisonPlan plan = {compared, {}, {as_maps && own[0].contents, as_maps && own[1].contents}};
  const auto needs_all = [&](const Budget& budget) {
    // A map's totals are not always its file's.
    return budget.kind != BudgetResult::Kind::Growth &&
           (!budget.group.empty() || !compared.contents);
  };
  if (own[1] != compared && std::ranges::any_of(budgets, needs_all)) {
    plan.for_gate = own[1];
  } else if (!budgets.empty() && own[1].map && !compared.map) {
    // A region that overflows breaks any budget, and regions come from the map.
    plan.for_gate = detail_to_read(own[1], true);
  }
  return plan;
}

// The other build may be a map alone, or lack its map, its debug info or its symbol table too, and
// --quick may be given.
std::vector<Detail> plan_snapshot(const Detail& own) {
  std::vector<Detail> levels = {own};
  const auto add = [&](const Detail& other) {
    const Detail level = poorer_of(own, other);
    if (std::ranges::count(levels, level) == 0) levels.push_back(level);
  };
  add({.contents = false, .debug_info = false, .code = false});
  for (const bool map : {true, false}) {
    add({.map = map});
    for (const bool symbol_table : {true, false}) {
      for (const bool code : {true, false}) {
        add({.symbol_table = symbol_table, .map = map, .debug_info = false, .code = code});
      }
    }
  }
  return levels;
}

}  // namespace sizediff
