// ExecuTorch's program. Each method has a table of values, and its instructions call operators and
// delegates with indices into that. Weights lie in segments behind the FlatBuffer, or within it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "read/model/flat_tables.h"

namespace sizediff {
namespace {

using Kind = ModelValue::Kind;

namespace program {
constexpr int kMethods = 1, kInlineWeights = 2, kInlineDelegates = 3, kSegments = 4;
}
namespace method {
constexpr int kValues = 2, kChains = 5, kOperators = 6, kDelegates = 7;
}
constexpr int kChainInstructions = 2;
constexpr int kTensorDtype = 0, kTensorDimOrder = 3;
constexpr std::size_t kMostDimensions = 64;

// The members of the two unions.
enum class ValueType : std::uint8_t {
  Null = 1,
  Int = 2,
  Bool = 3,
  Double = 4,
  Tensor = 5,
  Tensors = 10,
  OptionalTensors = 11
};
constexpr std::uint8_t kKernelCall = 1;

ValueType type_of(const FlatTable& value) {
  return static_cast<ValueType>(value.number<std::uint8_t>(0));
}

ModelValue tensor_of(const FlatTable& value, Index position) {
  const FlatTable tensor = value.table(1);
  const Bytes order = tensor.bytes(kTensorDimOrder);
  if (!tensor || order.size() > kMostDimensions) throw Damage("a tensor is broken");
  return {.dtype = tensor.number<std::uint8_t>(kTensorDtype),
          .position = position,
          .dim_order = fmt::format("{}", fmt::join(order.begin(), order.end(), ","))};
}

void add_list(const FlatTable& list, Index position, const std::vector<FlatTable>& values,
              ModelCall& call) {
  std::set<ModelValue> tensors;
  for (const std::int32_t index : list.integers(0)) {
    if (index == -1) continue;
    const FlatTable& item = entry_at(values, index, "value");
    if (type_of(item) == ValueType::Tensor) tensors.insert(tensor_of(item, position));
  }
  if (tensors.empty()) call.values.push_back({.kind = Kind::Other, .position = position});
  for (const ModelValue& tensor : tensors) call.values.emplace_back(tensor).in_list = true;
}

void add_argument(const FlatTable& value, Index position, const std::vector<FlatTable>& values,
                  ModelCall& call) {
  const auto add = [&](Kind kind) { call.values.push_back({.kind = kind, .position = position}); };
  switch (type_of(value)) {
    case ValueType::Null:
      return add(Kind::None);
    case ValueType::Int:
      return add(Kind::Int);
    case ValueType::Bool:
      return add(Kind::Bool);
    case ValueType::Double:
      return add(Kind::Double);
    case ValueType::Tensor:
      return call.values.push_back(tensor_of(value, position));
    case ValueType::Tensors:
    case ValueType::OptionalTensors:
      return add_list(value.table(1), position, values, call);
  }
  add(Kind::Other);
}

void read_method(const FlatTable& table, ModelBuilder& model) {
  std::vector<std::string> names;
  for (const FlatTable& op : table.tables(method::kOperators)) {
    const std::string name = model.name(op.text(0));
    const std::string overload = model.name(op.text(1));
    if (name.empty()) throw Damage("an operator has no name");
    names.push_back(overload.empty() ? name : name + '.' + overload);
  }
  for (const FlatTable& delegate : table.tables(method::kDelegates)) {
    model.add_delegate(delegate.text(0));
  }
  const std::vector<FlatTable> values = table.tables(method::kValues);
  std::vector<bool> is_called(names.size());
  for (const FlatTable& chain : table.tables(method::kChains)) {
    for (const FlatTable& instruction : chain.tables(kChainInstructions)) {
      if (instruction.number<std::uint8_t>(0) != kKernelCall) continue;
      const FlatTable kernel_call = instruction.table(1);
      const auto op = kernel_call.number<std::int32_t>(0);
      ModelCall call = {entry_at(names, op, "operator")};
      is_called[op] = true;
      Index position = 0;
      for (const std::int32_t index : kernel_call.integers(1)) {
        add_argument(entry_at(values, index, "value"), position++, values, call);
        if (call.values.size() > kMostCallEntries) throw Damage("a call has too many arguments");
      }
      model.add_call(std::move(call));
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!is_called[i]) model.add_call({.name = names[i], .is_untyped = true});
  }
}

// Where the segments start, from the header that follows the mark; 0 without one.
std::uint64_t segments_start(Bytes bytes, ModelBuilder& model) {
  if (!as_text(bytes).substr(8).starts_with("eh00")) return 0;
  model.reach(0, 32, "its header's fields");
  ByteReader header(bytes, {});
  model.reach(0, header.seek(16).u64(), "its tables");
  return header.u64();
}

}  // namespace

Model read_pte(Bytes bytes) {
  const std::string_view mark = as_text(bytes).substr(4, 4);
  if (mark != "ET12") throw Damage(fmt::format("its version is {}, and only ET12 is known", mark));
  ModelBuilder model(ModelFormat::Pte, bytes);
  const std::uint64_t start = segments_start(bytes, model);
  FlatBuffer buffer(bytes, model);
  const FlatTable root = buffer.root();
  const std::vector<FlatTable> methods = root.tables(program::kMethods);
  if (methods.empty()) throw Damage("it has no method");
  for (const FlatTable& table : methods) read_method(table, model);
  for (const int slot : {program::kInlineWeights, program::kInlineDelegates}) {
    for (const FlatTable& data : root.tables(slot)) data.bytes(0);
  }
  for (const FlatTable& segment : root.tables(program::kSegments)) {
    const auto offset = segment.number<std::uint64_t>(0);
    const auto size = segment.number<std::uint64_t>(1);
    if (size == 0) continue;
    model.reach(start, offset, "its weights");
    model.reach(start + offset, size, "its weights");
  }
  return model.finish();
}

}  // namespace sizediff
