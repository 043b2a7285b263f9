// ggml's container: settings, a table of tensors, and their data. The graph is in the program that
// loads it.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "read/model/model_builder.h"

namespace sizediff {
namespace {

constexpr std::uint32_t kStringSetting = 8, kArraySetting = 9;
// By a setting's type.
constexpr std::array<std::uint8_t, 13> kSettingSizes = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
constexpr std::uint32_t kMostDimensions = 8;

struct Block {
  std::uint16_t elements = 0;
  std::uint16_t bytes = 0;
};

// By a tensor's type. Those that were withdrawn have none.
constexpr std::array<Block, 42> kBlocks = {
    {{1, 4},     {1, 2},     {32, 18},   {32, 20},  {},         {},         {32, 22},
     {32, 24},   {32, 34},   {32, 36},   {256, 84}, {256, 110}, {256, 144}, {256, 176},
     {256, 210}, {256, 292}, {256, 66},  {256, 74}, {256, 98},  {256, 50},  {32, 18},
     {256, 110}, {256, 82},  {256, 136}, {1, 1},    {1, 2},     {1, 4},     {1, 8},
     {1, 8},     {256, 56},  {1, 2},     {},        {},         {},         {256, 54},
     {256, 66},  {},         {},         {},        {32, 17},   {64, 36},   {128, 18}}};

class GgufReader {
 public:
  // The version is small, so its first byte tells the byte order.
  explicit GgufReader(Bytes file)
      : model_(ModelFormat::Gguf, file), reader_(file, {.big_endian = file[4] == 0}) {}

  Model read() {
    const std::uint32_t version = reader_.seek(4).u32();
    if (version != 2 && version != 3) {
      throw Damage(fmt::format("its version is {}, and only 2 and 3 are known", version));
    }
    const std::uint64_t tensors = reader_.u64();
    const std::uint64_t settings = reader_.u64();
    for (std::uint64_t i = 0; i < settings; ++i) read_setting();
    for (std::uint64_t i = 0; i < tensors; ++i) read_tensor();
    model_.reach(0, reader_.position(), "its tables");
    if (tensors > 0) {
      model_.reach(align_up(reader_.position(), alignment_), data_size_, "its weights");
    }
    Model model = model_.finish();
    model.weight_dtypes.assign(dtypes_.begin(), dtypes_.end());
    model.parts = parts_;
    return model;
  }

 private:
  std::string_view text() {
    model_.spend(1);
    return as_text(reader_.take(reader_.u64()));
  }

  void skip(std::uint32_t type, std::uint64_t count) {
    if (type == kStringSetting) {
      for (std::uint64_t i = 0; i < count; ++i) text();
      return;
    }
    if (type >= kSettingSizes.size() || kSettingSizes[type] == 0) {
      throw Damage(fmt::format("a setting has the unknown type {}", type));
    }
    for (int i = 0; i < kSettingSizes[type]; ++i) reader_.take(count);
  }

  void read_setting() {
    const std::string_view key = text();
    const std::uint32_t type = reader_.u32();
    const int size = type < kSettingSizes.size() ? kSettingSizes[type] : 0;
    if (type == kArraySetting) {
      const std::uint32_t item_type = reader_.u32();
      skip(item_type, reader_.u64());
    } else if (key == "general.alignment" && size == 4) {
      alignment_ = reader_.u32();
      if (!std::has_single_bit(alignment_)) throw Damage("its alignment is no power of two");
    } else if (key == "split.count" && size == 2) {
      parts_ = std::max<std::uint32_t>(reader_.u16(), 1);
    } else {
      skip(type, 1);
    }
  }

  void read_tensor() {
    text();
    const std::uint32_t dimensions = reader_.u32();
    if (dimensions > kMostDimensions) throw Damage("a tensor has too many dimensions");
    std::uint64_t elements = 1;
    bool overflows = false;
    for (std::uint32_t i = 0; i < dimensions; ++i) {
      overflows |= __builtin_mul_overflow(elements, reader_.u64(), &elements);
    }
    const std::uint32_t dtype = reader_.u32();
    if (dtype > 0xff) throw Damage(fmt::format("a tensor has the type {}", dtype));
    const Block block = dtype < kBlocks.size() ? kBlocks[dtype] : Block();
    std::uint64_t end = block.elements != 0 ? elements / block.elements : 0;
    overflows |= __builtin_mul_overflow(end, block.bytes, &end);
    overflows |= __builtin_add_overflow(end, reader_.u64(), &end);
    if (overflows) throw Damage("a tensor is larger than any file");
    data_size_ = std::max(data_size_, end);
    dtypes_.insert(dtype);
  }

  ModelBuilder model_;
  ByteReader reader_;
  std::uint32_t alignment_ = 32;
  std::uint32_t parts_ = 1;
  std::uint64_t data_size_ = 0;
  std::set<std::uint32_t> dtypes_;
};

}  // namespace

Model read_gguf(Bytes bytes) { return GgufReader(bytes).read(); }

}  // namespace sizediff
