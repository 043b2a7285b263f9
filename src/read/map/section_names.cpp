#include "read/map/section_names.h"

#include <algorithm>
#include <array>

#include "base/glob.h"
#include "read/map/lines.h"

namespace sizediff {
namespace {

using enum SectionKind;

struct Family {
  std::string_view name;
  SectionKind kind;
  bool made_by_linker = false;
};

// A family takes in its name and all that goes on from it after a dot. The first that fits counts,
// and the commonest come first.
constexpr auto kFamilies = std::to_array<Family>({
    {".text", Code},
    {".rodata", Constants},
    {".data", Variables},
    {".bss", Zeros},
    {".group", NotLoaded},
    {".eh_frame", Unwind},
    {".gcc_except_table", Unwind},
    {".ARM.exidx", Unwind},
    {".ARM.extab", Unwind},
    {".comment", NotLoaded},
    {"COMMON", Zeros},
    {".literal", Constants},
    {".init", Code},
    {".fini", Code},
    {".ltext", Code},
    {".ramfunc", Code},
    {".RamFunc", Code},
    {".time_critical", Code},
    {".iram1", Code},
    {".glue_7", Code},
    {".glue_7t", Code},
    {".gnu.sgstubs", Code},
    {".gnu.linkonce.t", Code},
    {"__libc_freeres_fn", Code},
    {".plt", Code, true},
    {".iplt", Code, true},
    {".srodata", Constants},
    {".lrodata", Constants},
    {".rodata1", Constants},
    {".rdata", Constants},
    {".sdata2", Constants},
    {".progmem", Constants},
    {".gnu.linkonce.r", Constants},
    {".sdata", Variables},
    {".ldata", Variables},
    {".tdata", Variables},
    {".data1", Variables},
    {".dram1", Variables},
    {".init_array", Variables},
    {".fini_array", Variables},
    {".preinit_array", Variables},
    {".ctors", Variables},
    {".dtors", Variables},
    {".jcr", Variables},
    {".tm_clone_table", Variables},
    {".gnu.linkonce.d", Variables},
    {".got", Variables, true},
    {".igot", Variables, true},
    {".sbss", Zeros},
    {".lbss", Zeros},
    {".tbss", Zeros},
    {".noinit", Zeros},
    {".common", Zeros},
    {".scommon", Zeros},
    {".tcommon", Zeros},
    {".tls_common", Zeros},
    {"LARGE_COMMON", Zeros},
    {".gnu.linkonce.b", Zeros},
    {"__libc_freeres_ptrs", Zeros},
    {".dynbss", Zeros, true},
    {".copyrel", Zeros, true},
    {".relro_padding", Zeros, true},
    {".sframe", Unwind},
    {".pdata", Unwind},
    {".xdata", Unwind},
    {".reloc", Relocations},
    {".eh_frame_hdr", Unwind, true},
    {".rel", Relocations, true},
    {".rela", Relocations, true},
    {".relr", Relocations, true},
    {".crel", Relocations, true},
    {".note.GNU-stack", NotLoaded},
    {".note.GNU-split-stack", NotLoaded},
    {".note.gnu.gold-version", NotLoaded},
    {".note.gnu.avr", NotLoaded},
    {".note.stapsdt", NotLoaded},
    {".note.gnu", Tables, true},
    {".note", Tables},
    {".interp", Tables, true},
    {".dynamic", Tables, true},
    {".dynsym", Tables, true},
    {".dynstr", Tables, true},
    {".hash", Tables, true},
    {".gnu.hash", Tables, true},
    {".gnu.version", Tables, true},
    {".gnu.version_d", Tables, true},
    {".gnu.version_r", Tables, true},
    {".symtab", NotLoaded},
    {".symtab_shndx", NotLoaded},
    {".strtab", NotLoaded},
    {".shstrtab", NotLoaded},
    {".stab", NotLoaded},
    {".stabstr", NotLoaded},
    {".line", NotLoaded},
    {".debug", NotLoaded},
    {".mdebug", NotLoaded},
    {".pdr", NotLoaded},
    {".xt", NotLoaded},
    {".xtensa.info", NotLoaded},
    {".avr.prop", NotLoaded},
    {".gdb_index", NotLoaded},
    {".gnu_debuglink", NotLoaded},
    {".gnu.warning", NotLoaded},
    {".gnu.build.attributes", NotLoaded},
    {".GCC.command.line", NotLoaded},
    {".stack_sizes", NotLoaded},
    {".llvm_addrsig", NotLoaded},
    {".llvmbc", NotLoaded},
    {".llvmcmd", NotLoaded},
    {".defmt", NotLoaded},
});

// MinGW writes `.text$f`.
bool is_separator(char c) { return c == '.' || c == '$'; }

bool take_family(std::string_view& name, std::string_view family) {
  if (name.size() > family.size() && !is_separator(name[family.size()])) return false;
  return take_prefix(name, family);
}

const Family* family_of(std::string_view name) {
  const auto* found = std::find_if(kFamilies.begin(), kFamilies.end(), [&](const Family& family) {
    return take_family(name, family.name);
  });
  return found == kFamilies.end() ? nullptr : found;
}

// Removes the `.str1.4` or `.cst8` of a merged section; mold leaves out the numbers.
bool take_merge_suffix(std::string_view& name, std::string_view mark) {
  const std::size_t end = name.find_last_not_of("0123456789.") + 1;
  std::string_view stem = name.substr(0, end);
  if (!take_suffix(stem, mark)) return false;
  if (end == name.size() ? stem != ".rodata" : name[end] == '.') return false;
  name = stem;
  return true;
}

template <std::size_t N>
bool take_any_family(std::string_view& name, const std::string_view (&families)[N]) {
  return std::any_of(families, families + N,
                     [&](auto family) { return take_family(name, family); });
}

}  // namespace

SectionKind kind_of_section(std::string_view name) {
  if (name.starts_with(".debug_") || name.starts_with(".zdebug_")) return NotLoaded;
  if (const Family* family = family_of(name)) {
    return family->kind == Constants && take_merge_suffix(name, ".str") ? Strings : family->kind;
  }
  if (name.ends_with(".attributes") || name.starts_with(".gnu.lto_") ||
      name.starts_with(".gnu.debuglto_")) {
    return NotLoaded;
  }
  // Linker scripts make up names such as `.flash.text`, `.TFM_BSS` and `.rtc_noinit`.
  for (const std::string_view word : {"bss", "noinit", "no_init", "noload", "uninit"}) {
    if (name_has_word(name, word)) return Zeros;
  }
  if (name_has_word(name, "rodata")) return Constants;
  if (name_has_word(name, "text")) return Code;
  return name.ends_with(".data") ? Variables : Unknown;
}

bool may_name_unloaded_section(std::string_view glob) {
  const auto is_it = [&](const Family& family) {
    return family.kind == NotLoaded && glob_matches(glob, family.name);
  };
  return kind_of_section(glob) == NotLoaded || glob_matches(glob, ".debug_info") ||
         std::any_of(kFamilies.begin(), kFamilies.end(), is_it);
}

SectionKind data_kind_of(std::string_view name) {
  const SectionKind kind = kind_of_section(name);
  return kind == Strings || kind == Unwind ? kind : Constants;
}

Content content_of(SectionKind kind) {
  switch (kind) {
    case Code:
      return Content::Code;
    case Strings:
      return Content::String;
    case Zeros:
      return Content::Zero;
    case Unwind:
      return Content::Unwind;
    case Relocations:
      return Content::Relocation;
    case Tables:
    case NotLoaded:
      return Content::Metadata;
    default:
      return Content::Data;
  }
}

bool is_merged_section(std::string_view name) {
  return take_merge_suffix(name, ".str") || take_merge_suffix(name, ".cst");
}

Keeping keeping_of(std::string_view input_section) {
  if (is_merged_section(input_section)) return Keeping::Merged;
  if (!symbol_in_section_name(input_section).symbol.empty()) return Keeping::WhenUsed;
  // Apple's and Microsoft's maps give a symbol's section for its input section.
  if (purpose_by_name(input_section) == Purpose::General) return Keeping::WhenUsed;
  const bool is_identifier = input_section.find('.') == std::string_view::npos;
  if (lists_entry_points(purpose_by_name(input_section)) || input_section == ".init" ||
      input_section == ".fini" || (is_identifier && !input_section.ends_with("COMMON"))) {
    return Keeping::Always;
  }
  return family_of(input_section) != nullptr ? Keeping::WhenUsed : Keeping::ByScript;
}

bool is_made_by_linker(std::string_view name) {
  const Family* family = family_of(name);
  return family != nullptr && family->made_by_linker;
}

bool name_has_word(std::string_view name, std::string_view word) {
  const auto same = [](char wanted, char c) { return wanted == (is_letter(c) ? c | 0x20 : c); };
  for (std::size_t at = 0; at + word.size() <= name.size(); ++at) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_letter(name[at - 1])) && (end == name.size() || !is_letter(name[end])) &&
        std::equal(word.begin(), word.end(), name.begin() + at, same)) {
      return true;
    }
  }
  return false;
}

bool names_stack_or_heap(std::string_view name) {
  return (name_has_word(name, "stack") || name_has_word(name, "heap")) &&
         kind_of_section(name) != NotLoaded;
}

bool names_an_end(std::string_view symbol) {
  constexpr std::array<std::string_view, 6> kNames = {"end",  "etext",  "edata",
                                                      "ebss", "estack", "initial_sp"};
  constexpr std::array<std::string_view, 6> kEndings = {"_end", "_limit", "_top",
                                                        "End",  "Limit",  "Top"};
  if (symbol.starts_with("__stop_")) return true;
  symbol = symbol.substr(0, symbol.find_last_not_of('_') + 1);
  symbol.remove_prefix(std::min(symbol.find_first_not_of('_'), symbol.size()));
  return std::ranges::count(kNames, symbol) > 0 ||
         std::ranges::any_of(kEndings, [&](std::string_view it) { return symbol.ends_with(it); });
}

NamedSection symbol_in_section_name(std::string_view name) {
  NamedSection named;
  named.serves = take_merge_suffix(name, ".str") || take_merge_suffix(name, ".cst");
  if (take_any_family(name, {".gcc_except_table", ".ARM.exidx", ".ARM.extab", ".literal"})) {
    named.serves = true;
    take_family(name, ".text");
  } else if (!take_any_family(name, {".text",
                                     ".rodata",
                                     ".data.rel.ro.local",
                                     ".data.rel.ro",
                                     ".data.rel.local",
                                     ".data.rel",
                                     ".data",
                                     ".bss",
                                     ".srodata",
                                     ".sdata",
                                     ".sbss",
                                     ".tdata",
                                     ".tbss",
                                     ".ltext",
                                     ".lrodata",
                                     ".ldata",
                                     ".lbss",
                                     ".time_critical",
                                     ".gnu.linkonce.t",
                                     ".gnu.linkonce.r",
                                     ".gnu.linkonce.d",
                                     "i"})) {
    return {};
  }
  named.cold = take_any_family(name, {".unlikely", ".split"});
  if (!named.cold) take_any_family(name, {".startup", ".hot", ".exit"});
  // Neither an assembler's label (.L...) nor a serial number is a symbol.
  if (name.size() > 1 && name[1] != '.' && !is_digit(name[1])) {
    named.symbol = name.substr(1);
  }
  return named;
}

std::string_view without_symbol(std::string_view name) {
  const std::string_view symbol = symbol_in_section_name(name).symbol;
  return symbol.empty() ? name : name.substr(0, symbol.data() - name.data() - 1);
}

}  // namespace sizediff
