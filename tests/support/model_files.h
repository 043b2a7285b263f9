// Small model files, written with the FlatBuffers builder or by hand. Dtypes and opcodes are the
// numbers that each format has for them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sizediff::test {

// Weights that lie behind the tables. The file that is returned ends where they start.
struct OuterWeights {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

namespace lite {
constexpr int kFloat32 = 0, kInt32 = 2, kInt64 = 4, kInt16 = 7, kInt8 = 9, kInt4 = 17;
constexpr int kAdd = 0, kConv = 3, kReshape = 22, kSoftmax = 25, kCustom = 32, kPad = 34,
              kTile = 69, kBroadcastTo = 130;
}  // namespace lite

struct LiteCall {
  int opcode = 0;
  // -1 is an input that is left out.
  std::vector<int> inputs;
  std::vector<int> outputs;
  std::string custom;
};
// Each call has a subgraph of its own, and the table of opcodes has one more that nothing calls.
std::string tflite_file(const std::vector<LiteCall>& calls, const std::string& weights = "1234",
                        OuterWeights outer = {});

namespace torch {
constexpr int kInt64 = 4, kFloat16 = 5, kFloat32 = 6, kBool = 11;
// Arguments that are no tensors.
constexpr int kInt = -2, kFlag = -3, kDouble = -4, kNull = -1;
}  // namespace torch

struct TorchCall {
  std::string name;
  std::string overload;
  std::vector<int> arguments;
  // A list of tensors, which comes before them.
  std::vector<int> list;
};
// Each call has a method of its own.
std::string pte_file(const std::vector<TorchCall>& calls,
                     const std::vector<std::string>& delegates = {}, OuterWeights outer = {});

namespace onnx {
constexpr int kFloat32 = 1, kInt32 = 6, kInt64 = 7, kBool = 9, kFloat64 = 11;
}

struct Node {
  std::string op;
  std::string domain;
  // These three are for .ort files.
  int version = 0;
  std::vector<int> inputs;
  std::vector<int> outputs;
  std::vector<Node> body;
};
// `products` are those of a saved optimisation, as "domain:name:version".
std::string ort_file(const std::vector<Node>& nodes, const std::vector<std::string>& products = {});
// A function is a node with a body. The graph ends in `weights` bytes, which the result lacks.
std::string onnx_file(const std::vector<Node>& nodes, int opset,
                      const std::vector<Node>& functions = {}, std::uint64_t weights = 0);

struct GgufTensor {
  int dtype = 0;
  std::uint64_t elements = 0;
  std::uint64_t offset = 0;
};
// Up to the start of its data.
std::string gguf_file(const std::vector<GgufTensor>& tensors, int parts = 1);

}  // namespace sizediff::test
