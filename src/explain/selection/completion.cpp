#include "explain/selection/completion.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "rules/selection_rules.h"

namespace sizediff {
namespace {

// Flags, then integers, then floating point.
int kind_of(std::string_view dtype) { return is_floating(dtype) ? 2 : dtype == "bool" ? 0 : 1; }

// Empty where the rules have no order for one of the two.
std::string promoted(const std::string& a, const std::string& b, const SelectionRules& rules) {
  for (const std::string& pair : {a + "+" + b, b + "+" + a}) {
    const auto found = rules.promoted_pairs.find(pair);
    if (found != rules.promoted_pairs.end()) return found->second;
  }
  const auto later = std::max(std::ranges::find(rules.promotion, a),  //
                              std::ranges::find(rules.promotion, b));
  return later != rules.promotion.end() ? *later : "";
}

}  // namespace

bool is_floating(std::string_view dtype) {
  return dtype.find("float") != dtype.npos || dtype.starts_with("complex");
}

std::vector<LedTo> led_to_by(std::string_view op, std::span<const std::string> tensors,
                             std::span<const std::string> scalars,
                             const OperatorVocabulary& vocabulary) {
  const SelectionRules& rules = vocabulary.selection();
  std::vector<LedTo> led;
  std::set<std::string, std::less<>> has(tensors.begin(), tensors.end());
  const auto add = [&](std::string_view dtype, std::string reason) {
    if (!dtype.empty() && has.emplace(dtype).second) {
      led.push_back({std::string(dtype), std::move(reason)});
    }
  };
  const std::set<std::string> own(tensors.begin(), tensors.end());
  for (const std::string& a : own) {
    const std::string_view computed = vocabulary.computed_as(a);
    add(computed, fmt::format("{} is computed as {}", a, computed));
    for (auto b = own.upper_bound(a); b != own.end(); ++b) {
      const std::string common = promoted(a, *b, rules);
      add(common, fmt::format("{} with {} is computed as {}", a, *b, common));
    }
  }
  if (tensors.empty()) return led;

  const std::string& first = tensors.front();
  const bool has_floating_input =
      std::any_of(tensors.begin(), tensors.end() - (tensors.size() > 1 ? 1 : 0), is_floating);
  for (const std::string& dtype : sets_with(rules.integers_as, op)) {
    if (!has_floating_input) add(dtype, fmt::format("{} is computed as {}", first, dtype));
  }
  for (const std::string& scalar : scalars) {
    const auto common = rules.scalars.find(scalar);
    if (common != rules.scalars.end() && kind_of(scalar) > kind_of(first) &&
        matches_glob(rules.promote_scalars, op)) {
      add(common->second,
          fmt::format("{} with a scalar of {} is computed as {}", first, scalar, common->second));
    }
    if (matches_glob(rules.switch_on_scalars, op)) {
      add(scalar, fmt::format("it takes a scalar of {}", scalar));
    }
  }
  return led;
}

bool is_whole(const OperatorUse& use) { return use.version >= 0; }

std::vector<std::string> dtypes_of(const OperatorUse& use, NeededArgument::Kind kind) {
  std::vector<std::string> dtypes;
  for (const NeededArgument& argument : use.arguments) {
    if (argument.kind == kind && !argument.dtype.empty()) dtypes.push_back(argument.dtype);
  }
  return dtypes;
}

std::vector<std::string> any_scalar(const OperatorVocabulary& vocabulary) {
  std::vector<std::string> types;
  for (const auto& entry : vocabulary.selection().scalars) types.push_back(entry.first);
  return types;
}

std::vector<std::string> dtypes_to_select(const NeededOperator& need,
                                          const OperatorVocabulary& vocabulary) {
  std::set<std::string> dtypes;
  const auto add = [&](std::span<const std::string> tensors, std::span<const std::string> scalars) {
    dtypes.insert(tensors.begin(), tensors.end());
    for (const LedTo& led : led_to_by(need.name, tensors, scalars, vocabulary)) {
      dtypes.insert(led.dtype);
    }
  };
  std::set<std::vector<std::string>> with_known_scalars;
  for (const OperatorUse& use : need.uses) {
    if (!is_whole(use)) continue;
    const std::vector<std::string> tensors = dtypes_of(use, NeededArgument::Kind::Tensor);
    add(tensors, dtypes_of(use, NeededArgument::Kind::Scalar));
    with_known_scalars.insert(tensors);
  }
  for (const std::vector<std::string>& call : need.calls) {
    if (!with_known_scalars.contains(call)) add(call, any_scalar(vocabulary));
  }
  return {dtypes.begin(), dtypes.end()};
}

std::vector<std::string> switch_names_of(std::string_view op,
                                         const OperatorVocabulary& vocabulary) {
  return sets_with(vocabulary.selection().switch_names, op);
}

}  // namespace sizediff
