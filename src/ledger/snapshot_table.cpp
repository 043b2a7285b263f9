#include "ledger/snapshot_table.h"

namespace sizediff {
namespace {

// Differences near zero, of either sign, become small numbers: 0, -1, 1, -2 are 0, 1, 2, 3.
std::uint64_t fold_sign(std::uint64_t step) { return (step << 1) ^ (0 - (step >> 63)); }
std::uint64_t unfold_sign(std::uint64_t folded) { return (folded >> 1) ^ (0 - (folded & 1)); }

}  // namespace

void SnapshotWriter::texts(const std::string& name, const TextPool& pool) {
  std::string& out = columns_[prefix_ + name];
  for (Index i = 0; i < pool.size(); ++i) put_string(out, pool[Text{i}]);
}

void SnapshotWriter::put_number(std::string& out, const NumberForm& form, std::uint64_t value,
                                std::uint64_t& previous) {
  if (form.coding == NumberForm::Coding::Fixed) {
    put_fixed(out, value, sizeof value);
  } else if (form.coding == NumberForm::Coding::Step) {
    put_varint(out, fold_sign(value - previous));
  } else if (form.optional) {
    put_varint(out, value == kNoIndex ? 0 : value + 1);
  } else {
    put_varint(out, value);
  }
  previous = value;
}

void SnapshotReader::texts(const std::string& name, TextPool& pool) {
  const std::optional<std::string> bytes = file_.unpack(prefix_ + name);
  if (!bytes) fail_damaged_snapshot(file_.path(), "it has no column " + prefix_ + name);
  SnapshotCursor cursor(file_.path(), "column " + prefix_ + name, *bytes);
  for (Index i = 0; !cursor.rest().empty(); ++i) {
    if (pool.intern(cursor.string()) != Text{i}) cursor.refuse("holds a text twice");
  }
}

std::size_t SnapshotReader::row_count(const std::string& table, std::string_view first_field,
                                      std::size_t row_size) const {
  const std::string name = prefix_ + table;
  const std::optional<std::string> bytes = file_.unpack(name);
  if (!bytes) return 0;
  SnapshotCursor cursor(file_.path(), "table " + name, *bytes);
  const std::uint64_t count = cursor.varint();
  // Every value takes a byte or more. The rows are allocated before their values are read.
  if (count > file_.size_of(name + "." + std::string(first_field)) ||
      count > kLargestSnapshot / row_size) {
    cursor.refuse("claims more rows than it holds");
  }
  return count;
}

std::uint64_t SnapshotReader::get_number(SnapshotCursor& cursor, const NumberForm& form,
                                         std::uint64_t previous) {
  if (form.coding == NumberForm::Coding::Fixed) return cursor.fixed(sizeof(std::uint64_t));
  const std::uint64_t stored = cursor.varint();
  if (form.coding == NumberForm::Coding::Step) return previous + unfold_sign(stored);
  if (form.optional) return stored == 0 ? kNoIndex : stored - 1;
  return stored;
}

std::vector<Text> SnapshotReader::get_texts(SnapshotCursor& cursor, const NumberForm& form) const {
  std::vector<Text> texts;
  // Format 1 has one text in the place of a list, which complete_format_1 takes apart.
  for (std::uint64_t left = file_.version() == 1 ? 1 : cursor.varint(); left > 0; --left) {
    const std::uint64_t number = cursor.varint();
    if (!allows(form, number, 0)) cursor.refuse("holds a value that is out of range");
    texts.push_back(static_cast<Text>(number));
  }
  return texts;
}

bool SnapshotReader::allows(const NumberForm& form, std::uint64_t number, std::uint64_t previous) {
  if (form.optional && number == kNoIndex) return true;
  return (!form.count || number < *form.count) && (!form.sorted || number >= previous);
}

}  // namespace sizediff
