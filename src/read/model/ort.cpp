// ONNX Runtime's own format: a graph after optimisation, in which each node has the version of its
// kernel and each value its type.
#include <charconv>
#include <unordered_map>

#include "read/model/flat_tables.h"

namespace sizediff {
namespace {

constexpr int kSessionModel = 1, kModelGraph = 7;
constexpr int kGraphWeights = 0, kGraphValues = 1, kGraphNodes = 2, kGraphOptimisations = 8;
constexpr int kNodeDomain = 2, kNodeVersion = 3, kNodeOperator = 5, kNodeInputs = 8,
              kNodeOutputs = 9, kNodeAttributes = 10;
constexpr int kAttributeGraph = 7, kAttributeGraphs = 12;
constexpr int kValueName = 0, kValueType = 2;
constexpr int kWeightData = 4;
constexpr int kRecordProducts = 3;
constexpr std::uint8_t kTensorType = 1, kSequenceType = 2;

// A sequence counts as its elements, and a map has no one dtype.
std::uint32_t dtype_of(FlatTable type) {
  if (type.number<std::uint8_t>(1) == kSequenceType) type = type.table(2).table(0);
  if (type.number<std::uint8_t>(1) != kTensorType) return kNoNumber;
  const auto dtype = type.table(2).number<std::uint32_t>(0);
  return dtype != 0 ? dtype : kNoNumber;
}

// A subgraph sees the values of the graphs around it.
struct Scope {
  const Scope* outer = nullptr;
  int depth = 0;
  std::unordered_map<std::string_view, std::uint32_t> dtypes;

  std::uint32_t find(std::string_view name) const {
    const auto found = dtypes.find(name);
    if (found != dtypes.end() && found->second != kNoNumber) return found->second;
    return outer != nullptr ? outer->find(name) : kNoNumber;
  }
};

void add_values(const std::vector<std::string_view>& names, bool are_outputs, const Scope& scope,
                ModelCall& call) {
  if (names.size() > kMostCallEntries) throw Damage("a call has too many arguments");
  for (Index position = 0; position < names.size(); ++position) {
    const bool is_given = !names[position].empty();
    call.values.push_back({is_given ? ModelValue::Kind::Tensor : ModelValue::Kind::None,
                           is_given ? scope.find(names[position]) : kNoNumber, position,
                           are_outputs});
  }
}

// An operator that an optimisation puts in when the model is loaded, as `domain:name:version`.
ModelCall product_of(std::string_view id, ModelBuilder& model) {
  const std::size_t first = id.find(':');
  const std::size_t last = id.rfind(':');
  ModelCall call = {.is_untyped = true};
  const char* end = id.data() + id.size();
  if (first == last || std::from_chars(id.data() + last + 1, end, call.version).ptr != end) {
    throw Damage("a saved optimisation has a broken name for its operator");
  }
  call.domain = model.name(id.substr(0, first));
  call.name = model.name(id.substr(first + 1, last - first - 1));
  return call;
}

void read_graph(const FlatTable& graph, const Scope* outer, ModelBuilder& model) {
  Scope scope = {outer, outer != nullptr ? outer->depth + 1 : 0};
  if (scope.depth > kDeepestSubgraph) throw Damage("its subgraphs nest too deeply");
  for (const FlatTable& value : graph.tables(kGraphValues)) {
    scope.dtypes[value.text(kValueName)] = dtype_of(value.table(kValueType));
  }
  for (const FlatTable& node : graph.tables(kGraphNodes)) {
    ModelCall call = {.name = model.name(node.text(kNodeOperator)),
                      .domain = model.name(node.text(kNodeDomain)),
                      .version = node.number<std::uint32_t>(kNodeVersion)};
    add_values(node.texts(kNodeInputs), false, scope, call);
    add_values(node.texts(kNodeOutputs), true, scope, call);
    model.spend(call.values.size() * scope.depth);
    model.add_call(std::move(call));
    for (const FlatTable& attribute : node.tables(kNodeAttributes)) {
      if (const FlatTable body = attribute.table(kAttributeGraph)) read_graph(body, &scope, model);
      for (const FlatTable& body : attribute.tables(kAttributeGraphs)) {
        read_graph(body, &scope, model);
      }
    }
  }
  for (const FlatTable& optimiser : graph.table(kGraphOptimisations).tables(0)) {
    for (const FlatTable& record : optimiser.tables(1)) {
      for (const std::string_view id : record.texts(kRecordProducts)) {
        model.add_call(product_of(id, model));
      }
    }
  }
  for (const FlatTable& weights : graph.tables(kGraphWeights)) weights.bytes(kWeightData);
}

}  // namespace

Model read_ort(Bytes bytes) {
  ModelBuilder model(ModelFormat::Ort, bytes);
  FlatBuffer buffer(bytes, model);
  const FlatTable graph = buffer.root().table(kSessionModel).table(kModelGraph);
  if (!graph) throw Damage("it has no graph");
  read_graph(graph, nullptr, model);
  return model.finish();
}

}  // namespace sizediff
