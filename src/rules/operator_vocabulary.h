// What the rules say of some runtimes' operators and dtypes, for those who have a ledger and not
// the files that a Rulebook is made from.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rules/operator_spellings.h"

namespace sizediff {

struct SelectionRules;

class OperatorVocabulary {
 public:
  OperatorVocabulary(const Rules& rules, std::span<const std::string> runtimes);

  // As Rulebook::operator_key.
  std::string key_of(std::string_view name) const { return spellings_.key_of(name); }

  // Those of `labels` that `name` spells, by their position. A name without its overload, as
  // `aten::add`, spells all its overloads if no label is just that, or if `every_overload` is set.
  std::vector<Index> spelt_by(std::string_view name, std::span<const std::string_view> labels,
                              bool every_overload = false) const;

  bool is_always_registered(std::string_view op) const;

  // The label of a value of the dtype enum; empty where it has none.
  std::string_view dtype_numbered(std::size_t value) const;

  // The dtype in which kernels may compute `dtype`; empty for most.
  std::string_view computed_as(std::string_view dtype) const;

  // Whether a kernel's switches ask a selection check, which leaves a dropped case a way to fail.
  bool checks_selection() const { return checks_selection_; }

  // Whether a model's list gives each output twice: as an argument and as the result.
  bool repeats_outputs() const { return repeats_outputs_; }

  // What a rebuild must do for unneeded dtype cases to go, by each file that says so.
  const std::vector<std::string>& selection_advice() const { return selection_advice_; }

  const SelectionRules& selection() const { return *selection_; }

 private:
  OperatorSpellings spellings_;
  std::vector<std::string> always_registered_;
  // All the runtimes as one.
  Runtime runtime_;
  std::vector<std::string> selection_advice_;
  std::shared_ptr<const SelectionRules> selection_;
  bool checks_selection_ = false;
  bool repeats_outputs_ = false;
};

}  // namespace sizediff
