#include "explain/needs/signatures.h"

#include <algorithm>

namespace sizediff {
namespace {

std::string signature_of(const std::vector<std::string>& call) {
  std::vector<std::string_view> seen;
  std::string text;
  for (const std::string& dtype : call) {
    if (std::ranges::count(seen, dtype) > 0) continue;
    text += (seen.empty() ? "" : "+") + dtype;
    seen.push_back(dtype);
  }
  return text;
}

}  // namespace

void add_use(NeededOperator& op, OperatorUse use, std::span<const ArgumentRule> fixed) {
  for (const ArgumentRule& rule : fixed) {
    if (op.is_custom || !rule.is_for(op.name)) continue;
    for (NeededArgument& it : use.arguments) {
      if (it.kind == NeededArgument::Kind::Tensor && rule.has(it.position, it.is_output)) {
        it.kind = NeededArgument::Kind::Fixed;
      }
    }
  }
  std::vector<std::string> call;
  for (const NeededArgument& it : use.arguments) {
    if (it.kind != NeededArgument::Kind::Tensor) continue;
    op.any_dtype |= it.dtype.empty();
    if (!it.dtype.empty()) call.push_back(it.dtype);
  }
  op.any_dtype |= call.empty();
  if (!call.empty()) op.calls.push_back(std::move(call));
  op.uses.push_back(std::move(use));
}

bool makes_only(const NeededOperator& op, std::span<const std::string> calls) {
  return !op.any_dtype && std::ranges::all_of(op.calls, [&](const auto& call) {
    return std::ranges::count(calls, signature_of(call)) > 0;
  });
}

}  // namespace sizediff
