// An ONNX model, which is a protobuf message. Few files type the values between their nodes, so no
// types are read.
#include <fmt/format.h>

#include <map>
#include <utility>

#include "read/model/model_builder.h"

namespace sizediff {
namespace {

constexpr unsigned kModelGraph = 7, kModelImport = 8, kModelFunction = 25;
constexpr unsigned kImportDomain = 1, kImportVersion = 2;
constexpr unsigned kGraphNode = 1;
constexpr unsigned kNodeOperator = 4, kNodeAttribute = 5, kNodeDomain = 7;
constexpr unsigned kAttributeGraph = 6, kAttributeGraphs = 11;
constexpr unsigned kFunctionName = 1, kFunctionNode = 7, kFunctionImport = 9, kFunctionDomain = 10;

struct Field {
  std::uint64_t number = 0;
  // One of the two, by its wire type.
  std::uint64_t value = 0;
  Bytes bytes;
};

// The default domain has two spellings.
std::string_view domain_of(Bytes bytes) {
  return as_text(bytes) == "ai.onnx" ? "" : as_text(bytes);
}

using Versions = std::map<std::string_view, std::uint32_t>;

class OnnxReader {
 public:
  explicit OnnxReader(Bytes file) : file_(file), model_(ModelFormat::Onnx, file) {}

  Model read() {
    std::vector<Bytes> graphs;
    for_each_field(file_, [&](const Field& field) {
      if (field.number == kModelGraph) graphs.push_back(field.bytes);
      if (field.number == kModelImport) add_import(field.bytes, versions_);
      if (field.number == kModelFunction) add_function(field.bytes);
    });
    if (graphs.empty()) throw Damage("it has no graph");
    for (const Bytes graph : graphs) read_nodes(graph, kGraphNode, versions_, 0);
    model_.reach(0, file_.size(), "its fields");
    return model_.finish();
  }

 private:
  Field next_field(ByteReader& reader) const {
    const std::uint64_t tag = reader.uleb();
    Field field = {tag >> 3};
    const std::uint64_t wire_type = tag & 7;
    if (wire_type == 0) {
      field.value = reader.uleb();
    } else if (wire_type == 2) {
      field.bytes = reader.take(reader.uleb());
    } else if (wire_type == 1 || wire_type == 5) {
      reader.take(wire_type == 1 ? 8 : 4);
    } else {
      field.number = 0;
    }
    return field;
  }

  template <typename Visit>
  void for_each_field(Bytes message, const Visit& visit) {
    for (ByteReader reader(message, {}); !reader.at_end();) {
      model_.spend(1);
      const std::size_t start = message.data() - file_.data() + reader.position();
      Field field;
      try {
        field = next_field(reader);
      } catch (const Damage&) {
        throw Damage(fmt::format("the field at byte {} runs past the end", start));
      }
      if (field.number == 0) throw Damage(fmt::format("the field at byte {} is broken", start));
      visit(field);
    }
  }

  void add_import(Bytes import, Versions& versions) {
    std::string_view domain;
    std::uint32_t version = 0;
    for_each_field(import, [&](const Field& field) {
      if (field.number == kImportDomain) domain = domain_of(field.bytes);
      if (field.number == kImportVersion) version = static_cast<std::uint32_t>(field.value);
    });
    versions[domain] = version;
  }

  void add_function(Bytes function) {
    FunctionName name;
    for_each_field(function, [&](const Field& field) {
      if (field.number == kFunctionDomain) name.first = domain_of(field.bytes);
      if (field.number == kFunctionName) name.second = as_text(field.bytes);
    });
    functions_[name].push_back(function);
  }

  void read_nodes(Bytes message, unsigned number, const Versions& versions, int depth) {
    if (depth > kDeepestSubgraph) throw Damage("its subgraphs nest too deeply");
    for_each_field(message, [&](const Field& field) {
      if (field.number == number) read_node(field.bytes, versions, depth);
    });
  }

  void read_node(Bytes node, const Versions& versions, int depth) {
    FunctionName name;
    for_each_field(node, [&](const Field& field) {
      if (field.number == kNodeDomain) name.first = domain_of(field.bytes);
      if (field.number == kNodeOperator) name.second = as_text(field.bytes);
      if (field.number != kNodeAttribute) return;
      for_each_field(field.bytes, [&](const Field& part) {
        if (part.number == kAttributeGraph || part.number == kAttributeGraphs) {
          read_nodes(part.bytes, kGraphNode, versions, depth + 1);
        }
      });
    });
    if (const auto function = functions_.find(name); function != functions_.end()) {
      // Its body stands in for it, and is read once.
      for (const Bytes body : std::exchange(function->second, {})) read_function(body, depth);
      return;
    }
    model_.add_call({.name = model_.name(name.second),
                     .domain = model_.name(name.first),
                     .version = version_of(name.first, versions),
                     .is_untyped = true});
  }

  void read_function(Bytes body, int depth) {
    Versions own;
    for_each_field(body, [&](const Field& field) {
      if (field.number == kFunctionImport) add_import(field.bytes, own);
    });
    read_nodes(body, kFunctionNode, own, depth + 1);
  }

  // A function is inlined into the model, whose own import then counts.
  std::uint32_t version_of(std::string_view domain, const Versions& own) const {
    for (const Versions* versions : {&versions_, &own}) {
      if (const auto found = versions->find(domain); found != versions->end()) return found->second;
    }
    return 0;
  }

  // Its domain, and its own name.
  using FunctionName = std::pair<std::string_view, std::string_view>;

  Bytes file_;
  ModelBuilder model_;
  Versions versions_;
  // Overloads share a name.
  std::map<FunctionName, std::vector<Bytes>> functions_;
};

}  // namespace

Model read_onnx(Bytes bytes) { return OnnxReader(bytes).read(); }

}  // namespace sizediff
