#include "rules/selection_rules.h"

#include <algorithm>

#include "base/append.h"
#include "rules/loaded_rules.h"
#include "rules/rule_reader.h"

namespace sizediff {
namespace {

using YAML::Node;

// Tensors are small structures.
constexpr std::int64_t kLastWord = 255;

OperatorSets read_sets(RuleReader& reader, const Node& node) {
  OperatorSets sets;
  for (const auto& [name, operators] : reader.entries(node)) {
    reader.count_patterns(name, operators.size());
    sets[reader.text(name)] = reader.texts(operators);
  }
  return sets;
}

std::map<std::string, std::string> read_pairs(const RuleReader& reader, const Node& node) {
  const Dictionary pairs = reader.dictionary(node);
  return {pairs.begin(), pairs.end()};
}

std::int64_t read_word(const RuleReader& reader, const Node& node) {
  if (!node) return -1;
  const std::int64_t word = reader.integer(node);
  if (word < 0 || word > kLastWord) reader.mistake(node, "expected 0 to 255");
  return word;
}

KernelCalls read_calls(const RuleReader& reader, const Node& node) {
  reader.check_keys(node, {"context", "dtype_word", "elements_word", "tags", "without_elements",
                           "unless", "own", "skip_switches", "own_namespaces"});
  if (!node["context"]) reader.mistake(node, "'calls' needs 'context'");
  KernelCalls calls = {reader.text(node["context"]), read_word(reader, node["dtype_word"]),
                       read_word(reader, node["elements_word"])};
  for (const auto& [kind, tag] : reader.entries(node["tags"])) {
    calls.tags[reader.text(kind)] = read_word(reader, tag);
  }
  calls.without_elements = reader.texts(node["without_elements"]);
  calls.unless = reader.texts(node["unless"]);
  calls.own = reader.texts(node["own"]);
  calls.skip_switches = reader.texts(node["skip_switches"]);
  calls.own_namespaces = reader.texts(node["own_namespaces"]);
  return calls;
}

void append(OperatorSets& to, const OperatorSets& more) {
  for (const auto& [name, operators] : more) sizediff::append(to[name], operators);
}

}  // namespace

std::vector<std::string> sets_with(const OperatorSets& sets, std::string_view op) {
  std::vector<std::string> names;
  for (const auto& [name, globs] : sets) {
    if (matches_glob(globs, op)) names.push_back(name);
  }
  return names;
}

SelectionRules selection_rules(const Rules& rules, std::span<const std::string> runtimes) {
  SelectionRules all;
  const RuleFiles applying(rules, runtimes);
  for (const RuleFile* file : applying.files) {
    if (!file->selection) continue;
    const SelectionRules& more = *file->selection;
    if (all.promotion.empty()) all.promotion = more.promotion;
    all.promoted_pairs.insert(more.promoted_pairs.begin(), more.promoted_pairs.end());
    append(all.integers_as, more.integers_as);
    append(all.promote_scalars, more.promote_scalars);
    all.scalars.insert(more.scalars.begin(), more.scalars.end());
    append(all.switch_on_scalars, more.switch_on_scalars);
    append(all.switch_names, more.switch_names);
    append(all.preparation, more.preparation);
    append(all.without_switch, more.without_switch);
    if (all.folding.empty()) all.folding = more.folding;
    if (all.calls.context.empty()) all.calls = more.calls;
  }
  return all;
}

SelectionRules read_selection_rules(RuleReader& reader, const Node& node) {
  reader.check_keys(node, {"promotion", "promoted_pairs", "integers_as", "promote_scalars",
                           "scalars", "switch_on_scalars", "switch_names", "preparation",
                           "without_switch", "calls", "folding"});
  SelectionRules read;
  read.promotion = reader.texts(node["promotion"]);
  read.promoted_pairs = read_pairs(reader, node["promoted_pairs"]);
  read.integers_as = read_sets(reader, node["integers_as"]);
  read.promote_scalars = reader.texts(node["promote_scalars"]);
  read.scalars = read_pairs(reader, node["scalars"]);
  read.switch_on_scalars = reader.texts(node["switch_on_scalars"]);
  read.switch_names = read_sets(reader, node["switch_names"]);
  read.preparation = reader.texts(node["preparation"]);
  read.without_switch = read_sets(reader, node["without_switch"]);
  read.folding = reader.text(node["folding"]);
  if (node["calls"]) read.calls = read_calls(reader, node["calls"]);
  return read;
}

}  // namespace sizediff
