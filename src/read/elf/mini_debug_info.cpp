#include "read/elf/mini_debug_info.h"

#include <elf.h>

#include "read/elf/symbols.h"
#include "read/input_limits.h"
#include "read/package/decompressor.h"
#include "sizediff/error.h"

namespace sizediff {
namespace {

constexpr std::string_view kSection = ".gnu_debugdata";

std::optional<InputFile> unpack(const ElfFile& elf) {
  const std::string name = elf.name + "(" + std::string(kSection) + ")";
  const InputFile packed(name, std::string(as_text(elf.section_named(kSection)->bytes)));
  const std::unique_ptr<Decompressor> decompressor = make_decompressor(packed);
  std::string contents;
  for (Bytes block = decompressor->next(); !block.empty(); block = decompressor->next()) {
    if (contents.size() + block.size() > kLargestMiniDebugInfo) return std::nullopt;
    contents += as_text(block);
  }
  InputFile file(name, std::move(contents));
  if (!looks_like_elf(file.bytes())) return std::nullopt;
  const ElfFile debug = parse_elf(name, file.bytes());
  if (debug.machine != elf.machine || read_symbol_table(debug, SHT_SYMTAB).symbols.empty())
    return std::nullopt;
  return file;
}

}  // namespace

bool has_mini_debug_info(const ElfFile& elf) { return elf.section_named(kSection) != nullptr; }

std::optional<InputFile> unpack_mini_debug_info(const ElfFile& elf) {
  try {
    return has_mini_debug_info(elf) ? unpack(elf) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  } catch (const Damage&) {
    return std::nullopt;
  }
}

}  // namespace sizediff
