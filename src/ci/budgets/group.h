// The bytes that a budget is about.
#pragma once

#include <string>
#include <vector>

#include "ci/budgets/budget.h"

namespace sizediff {

inline constexpr std::size_t kNameWidthInSummary = 60;

struct BudgetedBuilds {
  const Ledger& new_build;
  // Null for `show`.
  const Comparison* comparison = nullptr;
  // The new build with the detail that the comparison set aside; null where `new_build` will do.
  const Ledger* fuller = nullptr;

  // The new build with no comparison, as `show` has it.
  BudgetedBuilds alone() const { return {fuller != nullptr ? *fuller : new_build}; }

  // Whether another sizediff, or other rules, labelled the old build.
  bool is_relabelled() const;
};

struct GroupSize {
  std::int64_t old_size = 0;
  std::int64_t new_size = 0;
  // The part of the change that is matched bytes gaining or losing the group's labels.
  std::int64_t moved = 0;
};

// "operator aten::add.out, dtype float32", "ram of archive libx.a", "load".
std::string subject_of(const Budget& budget);

// Throws Error, with the budget's line, where the build cannot give its measure.
void require_measure_for(const Budget& budget, const Ledger& ledger);

// A budget's patterns as filters. A file answers to its name without its folder or archive, and a
// function to its name without its parameters.
std::vector<Filter> filters_of(const std::vector<Filter>& group);

// Whether the symbol matches one of the filters on symbols: as its label, or without its return
// type and anonymous namespaces, with or without its template arguments.
bool symbol_matches(const std::vector<Filter>& filters, std::string_view name);

// A flag for every piece; for `show`, only the new build's.
PieceFilter pieces_of(const BudgetedBuilds& builds, const std::vector<Filter>& filters,
                      Measure measure);

GroupSize size_of(const BudgetedBuilds& builds, const PieceFilter& pieces, Measure measure);

// A sentence to append to a summary, on the largest symbols among the flagged pieces; empty where
// they have none.
std::string largest_symbols(const Ledger& ledger, const std::vector<bool>& pieces, Measure measure);

}  // namespace sizediff
