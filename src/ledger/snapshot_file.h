// The outer layer of a snapshot: named columns of bytes, each compressed by itself, behind a
// version and a checksum.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/input_file.h"

namespace sizediff {

// Goes up when a column changes its meaning, its coding or its set of values. Adding a column needs
// no new version.
inline constexpr std::uint32_t kSnapshotVersion = 2;

// As in PNG, the high byte and the line ends show up a transfer that took the file for text.
inline constexpr std::string_view kSnapshotMagic = "\x89SIZEDIFF\r\n\x1a";

// The most that a snapshot's columns may unpack to.
inline constexpr std::uint64_t kLargestSnapshot = std::uint64_t{2} << 30;

[[noreturn]] void fail_damaged_snapshot(std::string_view path, std::string_view cause);

void put_varint(std::string& out, std::uint64_t value);
void put_fixed(std::string& out, std::uint64_t value, std::size_t size);
void put_string(std::string& out, std::string_view text);

// Reads what the functions above write, and throws Error at the end of the bytes.
class SnapshotCursor {
 public:
  // `part` is what messages call the bytes.
  SnapshotCursor(std::string_view path, std::string part, std::string_view bytes)
      : path_(path), part_(std::move(part)), rest_(bytes) {}

  std::uint64_t varint();
  std::uint64_t fixed(std::size_t size);
  std::string_view string() { return take(varint()); }
  std::string_view take(std::uint64_t size);
  std::string_view rest() const { return rest_; }

  // Throws Error; `fault` ends a sentence about the part.
  [[noreturn]] void refuse(std::string_view fault) const;

 private:
  std::string_view path_;
  std::string part_;
  std::string_view rest_;
};

using SnapshotColumns = std::map<std::string, std::string>;

// What the names of a level's columns start with: nothing for the first, then "1/", "2/". A later
// level is mostly a repeat, so its column is compressed against the first level's of the same name.
std::string level_prefix(std::size_t level);

std::string pack_snapshot(const SnapshotColumns& columns);

class PackedSnapshot {
 public:
  // Checks the version and the checksum.
  explicit PackedSnapshot(InputFile file);

  const std::string& path() const { return file_.path(); }
  std::uint64_t version() const { return version_; }
  // Its size when unpacked; 0 where the file has no such column.
  std::uint64_t size_of(const std::string& column) const;
  // Nothing where the file has no such column.
  std::optional<std::string> unpack(const std::string& column) const;
  SnapshotColumns unpack_all() const;

 private:
  struct Entry {
    std::uint64_t size = 0;
    std::string_view packed;
  };

  InputFile file_;
  std::uint64_t version_ = 0;
  std::map<std::string, Entry> entries_;
};

}  // namespace sizediff
