// The inner layer of a snapshot: a table is stored as one column for each field, since like values
// compress well together. The writer and the reader take the same description of the fields.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "base/text_pool.h"
#include "ledger/snapshot_file.h"

namespace sizediff {

// How a field's numbers are stored, and which of them are valid.
struct NumberForm {
  enum class Coding : std::uint8_t {
    Varint,
    Step,  // the difference from the row before, for numbers that mostly rise
    Fixed  // eight bytes, for hashes
  };

  Coding coding = Coding::Varint;
  // Every value is below this.
  std::optional<std::uint64_t> count;
  // The values are indices into the field's own table, whose size takes the place of `count`.
  bool own_table = false;
  // kNoIndex is valid too. It is stored as 0, and the others as one more than they are.
  bool optional = false;
  bool sorted = false;
};

template <typename Member>
struct SnapshotField {
  std::string_view name;
  // What std::invoke takes to get from a row to the field.
  Member member;
  NumberForm form;
};

template <typename Member>
SnapshotField<Member> field(std::string_view name, Member member, NumberForm form = {}) {
  return {name, member, form};
}

inline constexpr NumberForm kHash = {NumberForm::Coding::Fixed};

class SnapshotWriter {
 public:
  // The names of the columns start with `prefix`.
  SnapshotWriter(SnapshotColumns& columns, std::string prefix)
      : columns_(columns), prefix_(std::move(prefix)) {}

  template <typename Row, typename... Fields>
  void table(const std::string& name, const std::vector<Row>& rows, const Fields&... fields) {
    put_varint(columns_[prefix_ + name], rows.size());
    (column(name, std::span(rows), fields), ...);
  }

  template <typename Row, typename... Fields>
  void row(const std::string& name, const Row& row, const Fields&... fields) {
    (column(name, std::span(&row, 1), fields), ...);
  }

  void texts(const std::string& name, const TextPool& pool);

 private:
  template <typename Row, typename Member>
  void column(const std::string& table, std::span<const Row> rows,
              const SnapshotField<Member>& field) {
    std::string& out = columns_[prefix_ + table + "." + std::string(field.name)];
    std::uint64_t previous = 0;
    for (const Row& row : rows) {
      const auto& value = std::invoke(field.member, row);
      using Cell = std::decay_t<decltype(value)>;
      if constexpr (std::is_same_v<Cell, std::string>) {
        put_string(out, value);
      } else if constexpr (std::is_same_v<Cell, std::optional<std::string>>) {
        put_varint(out, value ? 1 : 0);
        if (value) put_string(out, *value);
      } else if constexpr (std::is_same_v<Cell, std::vector<Text>>) {
        put_varint(out, value.size());
        for (const Text text : value) put_varint(out, static_cast<Index>(text));
      } else {
        put_number(out, field.form, static_cast<std::uint64_t>(value), previous);
      }
    }
  }

  static void put_number(std::string& out, const NumberForm& form, std::uint64_t value,
                         std::uint64_t& previous);

  SnapshotColumns& columns_;
  std::string prefix_;
};

// A column that the file lacks leaves its field at the default, as the field was added later.
class SnapshotReader {
 public:
  SnapshotReader(const PackedSnapshot& file, std::string prefix)
      : file_(file), prefix_(std::move(prefix)) {}

  template <typename Row, typename First, typename... Fields>
  void table(const std::string& name, std::vector<Row>& rows, const First& first,
             const Fields&... fields) {
    rows.resize(row_count(name, first.name, sizeof(Row)));
    column(name, std::span(rows), first);
    (column(name, std::span(rows), fields), ...);
  }

  template <typename Row, typename... Fields>
  void row(const std::string& name, Row& row, const Fields&... fields) {
    (column(name, std::span(&row, 1), fields), ...);
  }

  void texts(const std::string& name, TextPool& pool);

 private:
  template <typename Row, typename Member>
  void column(const std::string& table, std::span<Row> rows, const SnapshotField<Member>& field) {
    const std::string name = prefix_ + table + "." + std::string(field.name);
    const std::optional<std::string> bytes = file_.unpack(name);
    SnapshotCursor cursor(file_.path(), "column " + name, bytes ? *bytes : std::string_view());
    NumberForm form = field.form;
    if (form.own_table) form.count = rows.size();
    std::uint64_t previous = 0;
    for (Row& row : rows) {
      auto& value = std::invoke(field.member, row);
      using Cell = std::decay_t<decltype(value)>;
      if constexpr (std::is_same_v<Cell, std::string>) {
        if (bytes) value = cursor.string();
      } else if constexpr (std::is_same_v<Cell, std::optional<std::string>>) {
        if (bytes && cursor.varint() != 0) value = cursor.string();
      } else if constexpr (std::is_same_v<Cell, std::vector<Text>>) {
        if (bytes) value = get_texts(cursor, form);
      } else {
        const std::uint64_t number =
            bytes ? get_number(cursor, form, previous) : static_cast<std::uint64_t>(value);
        value = static_cast<Cell>(number);
        if (static_cast<std::uint64_t>(value) != number || !allows(form, number, previous)) {
          cursor.refuse("holds a value that is out of range or out of order");
        }
        previous = number;
      }
    }
    if (!cursor.rest().empty()) cursor.refuse("has more values than its table has rows");
  }

  std::size_t row_count(const std::string& table, std::string_view first_field,
                        std::size_t row_size) const;
  static std::uint64_t get_number(SnapshotCursor& cursor, const NumberForm& form,
                                  std::uint64_t previous);
  std::vector<Text> get_texts(SnapshotCursor& cursor, const NumberForm& form) const;
  static bool allows(const NumberForm& form, std::uint64_t number, std::uint64_t previous);

  const PackedSnapshot& file_;
  std::string prefix_;
};

}  // namespace sizediff
