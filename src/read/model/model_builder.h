// Collects what a reader finds. Tables of a model can share their parts, so a small file can stand
// for endless work; each reader pays for its steps here.
#pragma once

#include <set>

#include "read/byte_reader.h"
#include "read/model/model.h"

namespace sizediff {

inline constexpr std::uint64_t kMostModelSteps = 50'000'000;
inline constexpr std::uint64_t kMostCallEntries = 1'000'000;
inline constexpr std::size_t kLongestOperatorName = 1'000;
inline constexpr int kDeepestSubgraph = 64;

// All but finish() throw Damage past a limit.
class ModelBuilder {
 public:
  ModelBuilder(ModelFormat format, Bytes file);

  void spend(std::uint64_t steps);
  // The model has `size` bytes at `offset`, which must lie in the file.
  void reach(std::uint64_t offset, std::uint64_t size, std::string_view what);

  // The name of an operator, a domain or a backend.
  std::string name(std::string_view text);
  void add_call(ModelCall call);
  void add_delegate(std::string_view id);

  Model finish();

 private:
  void store(std::uint64_t entries);

  Model model_;
  std::uint64_t file_size_;
  std::uint64_t steps_left_;
  std::uint64_t entries_ = 0;
  std::set<ModelCall> calls_;
  std::set<std::string> delegates_;
};

Model read_pte(Bytes bytes);
Model read_tflite(Bytes bytes);
Model read_ort(Bytes bytes);
Model read_onnx(Bytes bytes);
Model read_gguf(Bytes bytes);

}  // namespace sizediff
