// A FlatBuffer, read by slot without its schema. The runtime's verifier checks each table, field
// and vector as it is reached, so what is not asked for, as the weights are not, stays untouched.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "read/model/model_builder.h"

namespace sizediff {

class FlatBuffer;

// An absent table has no fields. All members throw Damage. Slots count from 0, and a union has two:
// its type and its table.
class FlatTable {
 public:
  explicit operator bool() const { return start_ != nullptr; }

  // 0 where it is absent.
  template <typename Number>
  Number number(int slot) const {
    std::uint8_t zeros[sizeof(Number)] = {};
    const std::uint8_t* place = field(slot, sizeof(Number));
    ByteReader reader({place != nullptr ? place : zeros, sizeof(Number)}, {});
    if constexpr (sizeof(Number) == 1) return static_cast<Number>(reader.u8());
    if constexpr (sizeof(Number) == 4) return static_cast<Number>(reader.u32());
    if constexpr (sizeof(Number) == 8) return static_cast<Number>(reader.u64());
  }

  std::string_view text(int slot) const;
  // They are not read.
  Bytes bytes(int slot) const;
  std::vector<std::int32_t> integers(int slot) const;
  std::vector<std::string_view> texts(int slot) const;
  FlatTable table(int slot) const;
  std::vector<FlatTable> tables(int slot) const;

 private:
  friend class FlatBuffer;
  FlatTable(FlatBuffer& buffer, const std::uint8_t* start);

  const std::uint8_t* field(int slot, std::size_t size) const;
  // Where the offset in a field leads; null for an absent one.
  const std::uint8_t* target(int slot) const;
  Bytes vector(int slot, std::size_t item_size) const;

  FlatBuffer* buffer_;
  const std::uint8_t* start_;
};

class FlatBuffer {
 public:
  // It lies at the start of `file`, and data of the format's own may follow.
  FlatBuffer(Bytes file, ModelBuilder& model);
  ~FlatBuffer();
  FlatBuffer(const FlatBuffer&) = delete;
  FlatBuffer& operator=(const FlatBuffer&) = delete;

  FlatTable root();

 private:
  friend class FlatTable;
  struct Checker;

  void require(bool holds, const std::uint8_t* place, std::string_view what) const;
  const std::uint8_t* follow(const std::uint8_t* offset);
  Bytes vector_at(const std::uint8_t* start, std::size_t item_size);
  std::string_view text_at(const std::uint8_t* start);

  ModelBuilder& model_;
  std::vector<std::uint8_t> aligned_copy_;
  Bytes bytes_;
  std::unique_ptr<Checker> checker_;
};

// The entry that an index in a table stands for.
template <typename Item>
const Item& entry_at(const std::vector<Item>& items, std::int64_t index, std::string_view what) {
  if (index < 0 || index >= std::ssize(items)) {
    throw Damage("it refers to " + std::string(what) + " " + std::to_string(index) + ", and has " +
                 std::to_string(items.size()));
  }
  return items[index];
}

}  // namespace sizediff
