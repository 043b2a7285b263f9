#include "read/model/flat_tables.h"

#include <flatbuffers/table.h>
#include <flatbuffers/verifier.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace sizediff {
namespace {

constexpr std::size_t kOffsetSize = sizeof(flatbuffers::uoffset_t);
// Larger models keep their weights behind the FlatBuffer.
constexpr std::size_t kLargestFlatBuffer = std::numeric_limits<std::int32_t>::max() - 1;

const flatbuffers::Table* table_at(const std::uint8_t* start) {
  return reinterpret_cast<const flatbuffers::Table*>(start);
}

}  // namespace

struct FlatBuffer::Checker {
  // The builder bounds the work, and the readers the depth.
  explicit Checker(Bytes bytes)
      : verifier(bytes.data(), bytes.size(), 2, std::numeric_limits<std::uint32_t>::max()) {}

  flatbuffers::Verifier verifier;
};

FlatBuffer::FlatBuffer(Bytes file, ModelBuilder& model)
    : model_(model), bytes_(file.first(std::min(file.size(), kLargestFlatBuffer))) {
  // The runtime reads numbers in place, and an array of bytes in a build can lie anywhere.
  if (reinterpret_cast<std::uintptr_t>(bytes_.data()) % kOffsetSize != 0) {
    aligned_copy_.assign(bytes_.begin(), bytes_.end());
    bytes_ = aligned_copy_;
  }
  checker_ = std::make_unique<Checker>(bytes_);
}

FlatBuffer::~FlatBuffer() = default;

FlatTable FlatBuffer::root() { return {*this, follow(bytes_.data())}; }

void FlatBuffer::require(bool holds, const std::uint8_t* place, std::string_view what) const {
  if (holds) return;
  throw Damage(
      fmt::format("the {} at byte {} is broken or runs past the end", what, place - bytes_.data()));
}

const std::uint8_t* FlatBuffer::follow(const std::uint8_t* offset) {
  const std::size_t distance =
      checker_->verifier.VerifyOffset(static_cast<std::size_t>(offset - bytes_.data()));
  require(distance != 0, offset, "offset");
  return offset + distance;
}

Bytes FlatBuffer::vector_at(const std::uint8_t* start, std::size_t item_size) {
  std::size_t end = 0;
  require(checker_->verifier.VerifyVectorOrString(start, item_size, &end), start, "vector");
  model_.reach(0, end, "its tables");
  return {start + kOffsetSize, bytes_.data() + end};
}

std::string_view FlatBuffer::text_at(const std::uint8_t* start) {
  const Bytes text = vector_at(start, 1);
  require(checker_->verifier.VerifyString(reinterpret_cast<const flatbuffers::String*>(start)),
          start, "string");
  model_.reach(start - bytes_.data(), kOffsetSize + text.size() + 1, "its tables");
  model_.spend(1 + text.size() / 16);
  return as_text(text);
}

FlatTable::FlatTable(FlatBuffer& buffer, const std::uint8_t* start)
    : buffer_(&buffer), start_(start) {
  if (start == nullptr) return;
  flatbuffers::Verifier& verifier = buffer.checker_->verifier;
  buffer.require(verifier.VerifyTableStart(start) && verifier.EndTable(), start, "table");
  buffer.model_.reach(start - buffer.bytes_.data(), kOffsetSize, "its tables");
  buffer.model_.spend(1);
}

const std::uint8_t* FlatTable::field(int slot, std::size_t size) const {
  if (start_ == nullptr) return nullptr;
  const auto entry = static_cast<flatbuffers::voffset_t>(4 + 2 * slot);
  const flatbuffers::voffset_t offset = table_at(start_)->GetOptionalFieldOffset(entry);
  if (offset == 0) return nullptr;
  buffer_->require(buffer_->checker_->verifier.VerifyFieldStruct(start_, offset, size,
                                                                 std::min(size, kOffsetSize)),
                   start_, "table");
  buffer_->model_.reach(start_ + offset - buffer_->bytes_.data(), size, "its tables");
  return start_ + offset;
}

const std::uint8_t* FlatTable::target(int slot) const {
  const std::uint8_t* offset = field(slot, kOffsetSize);
  return offset != nullptr ? buffer_->follow(offset) : nullptr;
}

Bytes FlatTable::vector(int slot, std::size_t item_size) const {
  const std::uint8_t* start = target(slot);
  return start != nullptr ? buffer_->vector_at(start, item_size) : Bytes();
}

std::string_view FlatTable::text(int slot) const {
  const std::uint8_t* start = target(slot);
  return start != nullptr ? buffer_->text_at(start) : std::string_view();
}

Bytes FlatTable::bytes(int slot) const { return vector(slot, 1); }

std::vector<std::int32_t> FlatTable::integers(int slot) const {
  ByteReader reader(vector(slot, 4), {});
  buffer_->model_.spend(reader.remaining() / 4);
  std::vector<std::int32_t> numbers;
  while (!reader.at_end()) numbers.push_back(static_cast<std::int32_t>(reader.u32()));
  return numbers;
}

std::vector<std::string_view> FlatTable::texts(int slot) const {
  const Bytes offsets = vector(slot, kOffsetSize);
  std::vector<std::string_view> list;
  for (std::size_t at = 0; at < offsets.size(); at += kOffsetSize) {
    list.push_back(buffer_->text_at(buffer_->follow(&offsets[at])));
  }
  return list;
}

FlatTable FlatTable::table(int slot) const { return {*buffer_, target(slot)}; }

std::vector<FlatTable> FlatTable::tables(int slot) const {
  const Bytes offsets = vector(slot, kOffsetSize);
  std::vector<FlatTable> list;
  for (std::size_t at = 0; at < offsets.size(); at += kOffsetSize) {
    list.push_back({*buffer_, buffer_->follow(&offsets[at])});
  }
  return list;
}

}  // namespace sizediff
