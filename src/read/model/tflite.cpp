// A Lite model. Its subgraphs, which include the bodies of loops and composites, call entries of
// one table of opcodes.
#include <algorithm>

#include "read/model/flat_tables.h"

namespace sizediff {
namespace {

constexpr int kModelOpcodes = 1, kModelSubgraphs = 2, kModelBuffers = 4;
constexpr int kSubgraphTensors = 0, kSubgraphOperators = 3;
constexpr int kOperatorCode = 0, kOperatorInputs = 1, kOperatorOutputs = 2;
constexpr int kTensorDtype = 1;
constexpr int kBufferData = 0, kBufferOffset = 1, kBufferSize = 2;
constexpr std::int32_t kCustomOpcode = 32;

// Opcodes outgrew their first field, a byte, and old files lack the second.
ModelCall operator_of(const FlatTable& entry, ModelBuilder& model) {
  const std::int32_t opcode =
      std::max<std::int32_t>(entry.number<std::int8_t>(0), entry.number<std::int32_t>(3));
  if (opcode < 0) throw Damage("an opcode is negative");
  if (opcode == kCustomOpcode) return {.name = model.name(entry.text(1)), .is_custom = true};
  return {.opcode = static_cast<std::uint32_t>(opcode)};
}

void add_tensors(const std::vector<std::int32_t>& indices, bool are_outputs,
                 const std::vector<FlatTable>& tensors, ModelCall& call) {
  if (indices.size() > kMostCallEntries) throw Damage("a call has too many arguments");
  for (Index position = 0; position < indices.size(); ++position) {
    ModelValue value = {ModelValue::Kind::None, kNoNumber, position, are_outputs};
    if (indices[position] != -1) {
      value.kind = ModelValue::Kind::Tensor;
      value.dtype =
          entry_at(tensors, indices[position], "tensor").number<std::uint8_t>(kTensorDtype);
    }
    call.values.push_back(std::move(value));
  }
}

}  // namespace

Model read_tflite(Bytes bytes) {
  ModelBuilder model(ModelFormat::Tflite, bytes);
  FlatBuffer buffer(bytes, model);
  const FlatTable root = buffer.root();
  const std::vector<FlatTable> opcodes = root.tables(kModelOpcodes);
  const std::vector<FlatTable> subgraphs = root.tables(kModelSubgraphs);
  if (subgraphs.empty()) throw Damage("it has no subgraph");
  for (const FlatTable& subgraph : subgraphs) {
    const std::vector<FlatTable> tensors = subgraph.tables(kSubgraphTensors);
    for (const FlatTable& op : subgraph.tables(kSubgraphOperators)) {
      ModelCall call = operator_of(
          entry_at(opcodes, op.number<std::uint32_t>(kOperatorCode), "operator code"), model);
      add_tensors(op.integers(kOperatorInputs), false, tensors, call);
      add_tensors(op.integers(kOperatorOutputs), true, tensors, call);
      model.add_call(std::move(call));
    }
  }
  for (const FlatTable& weights : root.tables(kModelBuffers)) {
    weights.bytes(kBufferData);
    // An offset of 1 is the converter's placeholder.
    const auto offset = weights.number<std::uint64_t>(kBufferOffset);
    if (offset > 1) model.reach(offset, weights.number<std::uint64_t>(kBufferSize), "its weights");
  }
  return model.finish();
}

}  // namespace sizediff
