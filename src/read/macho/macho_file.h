// One Mach-O file for one processor: its bytes, and the tables that LIEF found in them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "read/byte_reader.h"
#include "read/image.h"
#include "read/lief/tables.h"

namespace sizediff {

// By its first four bytes. Those of big-endian processors are not read.
bool looks_like_macho(Bytes bytes);
// By their first sixteen.
bool is_macho_object(Bytes bytes);
bool is_macho_debug_file(Bytes bytes);

Processor processor_of_macho(std::uint32_t cpu_type);

struct MachOFile {
  // For messages.
  std::string name;
  Bytes bytes;
  const lief::MachOTables& tables;
  BuildKind kind = BuildKind::Program;
  Processor processor = Processor::Unknown;
  Encoding encoding;
  // Of each symbol, as the file spells it.
  std::vector<std::string_view> names;
  // Added to each of an object's addresses, to set it apart from other objects.
  Address shift = 0;

  bool is_object() const { return kind == BuildKind::Object; }
  std::uint64_t header_size() const { return encoding.word_size == 8 ? 32 : 28; }
  std::uint64_t symbol_size() const { return 8 + encoding.word_size; }
};

// Throws Error for one that is damaged, or of a kind that is no build.
MachOFile open_macho(std::string name, Bytes bytes, const lief::MachOTables& tables);

Target target_of(const MachOFile& file);
// "iOS simulator"; empty where the file does not say.
std::string_view platform_of(const MachOFile& file);

// From <mach-o/nlist.h>.
inline bool is_stab(const lief::MachOSymbol& it) { return (it.type & 0xe0) != 0; }
inline bool is_defined(const lief::MachOSymbol& it) { return (it.type & 0xee) == 0x0e; }
inline bool is_external(const lief::MachOSymbol& it) { return (it.type & 0xe1) == 0x01; }
inline bool is_private(const lief::MachOSymbol& it) { return (it.type & 0x10) != 0; }
inline bool is_weak(const lief::MachOSymbol& it) { return (it.description & 0x80) != 0; }

// Compilers put an underscore before each name that the source has.
inline std::string_view source_name(std::string_view name) {
  return name.substr(name.starts_with('_') ? 1 : 0);
}

}  // namespace sizediff
