#include "explain/ledger_lookup.h"

#include <map>
#include <string_view>

#include "diff/diff.h"
#include "read/map/object_table.h"

namespace sizediff {

std::string object_label_of(const Ledger& ledger, Index owner) {
  const Index object = ledger.owners[owner].object;
  return object == kNoIndex ? "" : ledger.objects[object].label;
}

bool has_lto(const Ledger& ledger) {
  return std::ranges::count(ledger.objects, kLtoObject, &Object::label) > 0;
}

std::vector<bool> labels_in_use(const Ledger& ledger) {
  std::vector<bool> used(ledger.labels.size());
  for (const Piece& piece : ledger.pieces) used[piece.label] = true;
  return used;
}

std::vector<Text> operators_of(const Ledger& ledger) {
  const std::vector<bool> used = labels_in_use(ledger);
  std::map<std::string_view, Text> by_name;
  for (Index i = 0; i < used.size(); ++i) {
    const Text op = ledger.labels[i].op;
    if (used[i] && is_name(op)) by_name.emplace(ledger.texts[op], op);
  }
  std::vector<Text> operators;
  operators.reserve(by_name.size());
  for (const auto& [name, op] : by_name) operators.push_back(op);
  return operators;
}

}  // namespace sizediff
