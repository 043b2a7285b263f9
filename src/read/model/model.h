// What a model file calls, in the file's own numbers. The rules of its runtime give them names.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/vocabulary.h"

namespace sizediff {

// Snapshots hold the numbers of both enums in this file.
enum class ModelFormat : std::uint8_t { Pte, Tflite, Ort, Onnx, Gguf };
inline constexpr std::array<std::string_view, 5> kModelFormatNames = {"pte", "tflite", "ort",
                                                                      "onnx", "gguf"};

constexpr std::string_view name_of(ModelFormat format) {
  return kModelFormatNames[static_cast<std::size_t>(format)];
}

// Stands for a dtype or an opcode that the file does not give.
inline constexpr std::uint32_t kNoNumber = ~std::uint32_t{0};

struct ModelValue {
  enum class Kind : std::uint8_t { Tensor, Int, Double, Bool, None, Other };

  Kind kind = Kind::Tensor;
  // Of a tensor.
  std::uint32_t dtype = kNoNumber;
  // Among the inputs, or among the outputs where the format has those apart.
  Index position = 0;
  bool is_output = false;
  bool in_list = false;
  // As "0,2,3,1".
  std::string dim_order;

  auto operator<=>(const ModelValue&) const = default;
};

struct ModelCall {
  // An operator has a name or an opcode.
  std::string name;
  std::uint32_t opcode = kNoNumber;
  bool is_custom = false;
  // Its operator set.
  std::string domain;
  std::uint32_t version = 0;
  // The file says nothing of its arguments.
  bool is_untyped = false;
  std::vector<ModelValue> values;

  auto operator<=>(const ModelCall&) const = default;
};

struct Model {
  ModelFormat format = ModelFormat::Pte;
  // Up to the last byte that it refers to.
  std::uint64_t size = 0;
  // These three are sorted, and without repeats.
  std::vector<ModelCall> calls;
  std::vector<std::string> delegates;
  // Only for a format that has no graph.
  std::vector<std::uint32_t> weight_dtypes;
  // How many files the model is split into, of which this is one.
  std::uint32_t parts = 1;
  // Why a model in a build could not be read. It then has nothing else.
  std::string damage;
};

// By its mark, or for the format without one, by its first field.
std::optional<ModelFormat> recognise_model(Bytes bytes);

// Other bytes may follow a model of a format that has a mark. No weights are read. Throws Damage.
Model read_model(Bytes bytes, ModelFormat format);

// The offsets at which a mark says that a model may start, in rising order.
std::vector<std::size_t> marked_places(Bytes bytes);

}  // namespace sizediff
