// What the name of an ELF section says by convention. A map has no section flags to go by.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/vocabulary.h"
#include "read/purpose.h"

namespace sizediff {

enum class SectionKind : std::uint8_t {
  Unknown,
  Code,
  Constants,
  Strings,
  Variables,
  Zeros,
  Unwind,
  Relocations,
  // Notes and the dynamic linker's tables.
  Tables,
  // Debug info, attributes and symbol tables.
  NotLoaded,
};
inline constexpr std::size_t kSectionKindCount = 10;

SectionKind kind_of_section(std::string_view name);
// Whether a pattern matches a section of the kind NotLoaded.
bool may_name_unloaded_section(std::string_view glob);
// As kind_of_section, where the map says that the section is no code.
SectionKind data_kind_of(std::string_view name);
Content content_of(SectionKind kind);

// Strings or constants that the linker merges with their like.
bool is_merged_section(std::string_view name);

Keeping keeping_of(std::string_view input_section);

// The linker's own tables, which GNU ld lists under the first object of the link.
bool is_made_by_linker(std::string_view name);

// Whether `word` is in the name, in either case, with no letter right before or after it.
bool name_has_word(std::string_view name, std::string_view word);

// As scripts name the space that they set aside: `.heap`, `._user_heap_stack`, `.stack1_dummy`.
bool names_stack_or_heap(std::string_view name);

// As scripts and start-up code name a mark at the end of something: `_ebss`, `__heap_limit`.
bool names_an_end(std::string_view symbol);

// What -ffunction-sections and -fdata-sections put into the name of an input section.
struct NamedSection {
  // `f` for `.text.f`, `.text.unlikely.f`, `.rodata.f.str1.1` and `.ARM.exidx.text.f`; else empty.
  std::string_view symbol;
  // It holds rarely run code: all of the function, or a part that was split off.
  bool cold = false;
  // It holds a table, strings or a literal pool of the function, never the symbol itself.
  bool serves = false;
};
NamedSection symbol_in_section_name(std::string_view name);

// `.text` for `.text.f`.
std::string_view without_symbol(std::string_view name);

}  // namespace sizediff
