#include <algorithm>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/prose.h"
#include "explain/configuration/forms.h"
#include "explain/needs/delegates.h"
#include "explain/needs/model_needs.h"
#include "explain/needs/signatures.h"

namespace sizediff {
namespace {

bool is_alphanumeric(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

// For between the quotes of a string in C++.
std::string escaped(std::string_view name) {
  std::string text;
  for (const char c : name) {
    const bool is_plain = is_alphanumeric(c) || std::string_view("_-.: ").find(c) != name.npos;
    text += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return text;
}

std::string identifier_for(std::string name, std::set<std::string>& taken) {
  std::ranges::replace_if(
      name, [](char c) { return !is_alphanumeric(c); }, '_');
  while (!taken.insert(name).second) name += '2';
  return name;
}

// A list may spell an operator loosely. A custom one's name is the model's, letter for letter.
std::vector<NeededOperator> named_as_methods(const Order& order) {
  std::map<std::string, std::string> by_key;
  for (const auto& [name, method] : order.form.methods)
    by_key[order.vocabulary.key_of(name)] = name;
  Needs needs = order.needs;
  for (NeededOperator& op : needs.operators) {
    const auto found = by_key.find(order.vocabulary.key_of(op.name));
    if (!op.is_custom && found != by_key.end()) op.name = found->second;
  }
  needs = sum_of({std::move(needs)});
  std::ranges::sort(needs.operators, {}, &NeededOperator::name);
  return std::move(needs.operators);
}

const NarrowRegistration* narrowest_for(const NeededOperator& op, const Order& order) {
  const auto found = order.form.narrow.find(op.name);
  if (found == order.form.narrow.end()) return nullptr;
  for (const NarrowRegistration& it : found->second) {
    if (makes_only(op, it.calls) && (it.sign.empty() || has_symbol(order.ledger, {&it.sign, 1}))) {
      return &it;
    }
  }
  return nullptr;
}

// A general registration has the kernels for every dtype.
void note_kept(std::vector<NeededOperator> operators, const Order& order) {
  const std::vector<std::string>& with = order.form.narrow_with;
  const bool narrows =
      with.empty() || std::ranges::find_first_of(with, order.ledger.runtimes) != with.end();
  for (NeededOperator& op : operators) {
    const NarrowRegistration* narrow = narrows ? narrowest_for(op, order) : nullptr;
    op.any_dtype |= narrow == nullptr;
    if (narrow != nullptr && !narrow->runs.empty()) op = {op.name, {{narrow->runs}}};
  }
  order.result.kept.emplace(order.needs).operators = std::move(operators);
}

}  // namespace

Dictionary write_resolver(const Order& order) {
  const std::vector<NeededOperator> operators = named_as_methods(order);
  std::vector<std::string> lacking;
  std::set<std::string> headers;
  std::set<std::string> identifiers;
  std::string declarations;
  std::string registrations;
  for (const NeededOperator& op : operators) {
    if (const auto method = order.form.methods.find(op.name); method != order.form.methods.end()) {
      const NarrowRegistration* narrow = narrowest_for(op, order);
      if (narrow != nullptr && !narrow->header.empty()) headers.insert(narrow->header);
      registrations += order.line("add", {{"method", method->second},
                                          {"use", narrow != nullptr ? narrow->expression : ""}});
    } else if (op.is_custom && op.delegate.empty()) {
      const Dictionary values = {{"name", escaped(op.name)},
                                 {"identifier", identifier_for(op.name, identifiers)}};
      declarations += order.line("declare_custom", values);
      registrations += order.line("add_custom", values);
      order.result.warnings.push_back(order.line("custom_warning", values));
    } else {
      lacking.push_back(printable(op.name));
    }
  }
  if (!lacking.empty()) fail("{}", order.line("lacking", {{"operators", listed(lacking, 10)}}));
  note_kept(operators, order);
  std::string includes;
  for (const std::string& header : headers) includes += order.line("include", {{"header", header}});
  return {{"includes", includes},
          {"declarations", declarations},
          {"registrations", registrations},
          // An array cannot be empty.
          {"count", std::to_string(std::max<std::size_t>(operators.size(), 1))}};
}

}  // namespace sizediff
