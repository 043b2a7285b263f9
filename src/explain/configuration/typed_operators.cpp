#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/prose.h"
#include "explain/configuration/forms.h"

namespace sizediff {
namespace {

// `{"inputs": {"0": ["float"]}}`. The reader of the file keeps one such entry for an operator, so
// it has the types of all versions. Empty, which allows every type, unless each of them is known.
std::string types_of(const NeededOperator& op, const std::string& domain, const Order& order) {
  const auto rule = std::ranges::find_if(order.form.typed_by, [&](const ArgumentRule& it) {
    return it.is_for(domain == order.runtime.models->domains[0] ? op.name : domain + ':' + op.name);
  });
  if (rule == order.form.typed_by.end()) return "";
  std::array<std::map<Index, std::set<std::string>>, 2> sides;
  for (const OperatorUse& use : op.uses) {
    if (use.domain != domain) continue;
    if (use.arguments.empty()) return "";
    for (const NeededArgument& it : use.arguments) {
      if (it.kind == NeededArgument::Kind::None || !rule->has(it.position, it.is_output)) continue;
      const auto name = order.form.type_names.find(it.dtype);
      if (name == order.form.type_names.end()) return "";
      sides[it.is_output ? 1 : 0][it.position].insert(name->second);
    }
  }
  std::vector<std::string> members;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    std::vector<std::string> positions;
    for (const auto& [position, types] : sides[side]) {
      positions.push_back(fmt::format(R"("{}": ["{}"])", position, fmt::join(types, R"(", ")")));
    }
    if (positions.empty()) continue;
    members.push_back(fmt::format(R"("{}": {{{}}})", side == 0 ? "inputs" : "outputs",
                                  fmt::join(positions, ", ")));
  }
  return members.empty() ? "" : fmt::format("{{{}}}", fmt::join(members, ", "));
}

}  // namespace

Dictionary write_typed_operators(const Order& order) {
  if (order.runtime.models->domains.empty()) {
    fail("{}: typed operators need 'domains'.", order.runtime.path);
  }
  std::map<std::pair<std::string, std::int64_t>, std::map<std::string, std::string>> sets;
  for (const NeededOperator& op : order.needs.operators) {
    const auto has_version = [](const OperatorUse& use) { return use.version > 0; };
    if (op.uses.empty() || !std::ranges::all_of(op.uses, has_version)) {
      fail("--emit needs the operator set of {}, which only a model gives.", printable(op.name));
    }
    // A list may add dtypes that no argument has a place for.
    const bool is_typed = std::ranges::none_of(
        order.needs.sources, [](const NeedsSource& source) { return source.format == "list"; });
    std::map<std::string, std::string> by_domain;
    for (const OperatorUse& use : op.uses) {
      const auto [types, is_new] = by_domain.try_emplace(use.domain);
      if (is_new && is_typed) types->second = types_of(op, use.domain, order);
      sets[{plain_name(use.domain), use.version}][plain_name(op.name)] = types->second;
    }
  }
  std::string lines;
  for (const auto& [set, operators] : sets) {
    std::vector<std::string> entries;
    for (const auto& [name, types] : operators) entries.push_back(name + types);
    lines += order.line("set", {{"domain", set.first},
                                {"version", std::to_string(set.second)},
                                {"operators", fmt::format("{}", fmt::join(entries, ","))}});
  }
  if (!order.needs.notes.empty())
    order.result.warnings.push_back(order.line("incomplete_warning", {}));
  return {{"sets", lines}, {"caution", order.needs.notes.empty() ? "" : order.line("caution", {})}};
}

}  // namespace sizediff
