// Hands libdw a file's debug sections, and nothing else. It never sees the file's own headers, so
// it unpacks nothing beyond our limit and opens no file that the input names.
#pragma once

#include <elfutils/libdw.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "read/elf/elf_file.h"

namespace sizediff {

bool is_compressed(const ElfSection& section);

// Unpacked where they are compressed.
class DebugSections {
 public:
  struct Entry {
    std::string name;
    Bytes bytes;
  };

  // Throws Damage.
  explicit DebugSections(const ElfFile& elf, bool with_lines = false);

  const std::vector<Entry>& entries() const { return entries_; }
  // Empty where there is none.
  Bytes named(std::string_view name) const;
  Encoding encoding() const { return encoding_; }
  std::uint64_t size() const;

 private:
  Bytes unpack(const ElfSection& section);

  Encoding encoding_;
  std::vector<Entry> entries_;
  std::deque<std::string> unpacked_;
  std::uint64_t unpacked_size_ = 0;
};

// libdw caches what it reads without a lock, so each thread needs a session of its own.
class DwarfSession {
 public:
  // Throws Damage.
  explicit DwarfSession(const DebugSections& sections);
  DwarfSession(const DwarfSession&) = delete;
  DwarfSession& operator=(const DwarfSession&) = delete;

  Dwarf* get() const { return dwarf_.get(); }

 private:
  std::string outline_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, dwarf_end};
};

}  // namespace sizediff
