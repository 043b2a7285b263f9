#include "read/purpose.h"

#include <algorithm>
#include <array>

#include "read/pseudo_sections.h"

namespace sizediff {
namespace {

using enum Purpose;

struct Convention {
  // A star at its end takes in all names that start so.
  std::string_view name;
  Purpose purpose;
};

// The first that fits counts.
constexpr auto kConventions = std::to_array<Convention>({
    {".text", General},
    {".rodata", General},
    {".srodata", General},
    {".data", General},
    {".sdata", General},
    {".bss", General},
    {".sbss", General},
    {".const", General},
    {".constdata", General},
    {"COMMON", General},
    {".rdata", General},
    {"__text", General},
    {"__const", General},
    {"__cstring", General},
    {"__literal*", General},
    {"__data", General},
    {"__bss", General},
    {"__common", General},
    {".data.rel.ro*", RelocatedConstants},
    {".plt*", Stubs},
    {".iplt*", Stubs},
    {".got*", OffsetTable},
    {".init_array*", Initializers},
    {".fini_array*", Initializers},
    {".preinit_array*", Initializers},
    {".ctors*", Initializers},
    {".dtors*", Initializers},
    {".CRT", Initializers},
    {".isr_vector", Vectors},
    {".isr_vectors", Vectors},
    {".vectors", Vectors},
    {".vector_table", Vectors},
    {".intvec", Vectors},
    {".intvecs", Vectors},
    {".interrupt_vector", Vectors},
    {".interrupts", Vectors},
    {".eh_frame", UnwindEntries},
    {".ARM.exidx*", UnwindEntries},
    {".sframe", UnwindEntries},
    {"__eh_frame", UnwindEntries},
    {"__unwind_info", UnwindEntries},
    {"__gcc_except_tab", ExceptionTables},
    {".eh_frame_hdr", UnwindIndex},
    {".gcc_except_table*", ExceptionTables},
    {".ARM.extab*", ExceptionTables},
    {".dynsym", DynamicSymbols},
    {".dynstr", DynamicNames},
    {".hash", DynamicIndex},
    {".gnu.hash", DynamicIndex},
    {".gnu.version", DynamicIndex},
    {".dynamic", DynamicLinking},
    {".interp", HostNote},
    {".note.ABI-tag", HostNote},
    {".note.android.ident", HostNote},
    {".note.go.buildid", HostNote},
    {".symtab*", Symbols},
    {".strtab", Symbols},
    {kArchiveIndex, Symbols},
    {".debug_*", DebugInfo},
    {".zdebug_*", DebugInfo},
    {".rel.debug_*", DebugInfo},
    {".rela.debug_*", DebugInfo},
    {".crel.debug_*", DebugInfo},
    {".gnu.debuglto_*", DebugInfo},
    {kElfHeader, Headers},
    {kProgramHeaders, Headers},
    {kSectionHeaders, Headers},
    {kArchiveHeaders, Headers},
    {".shstrtab", Headers},
    {".group", Headers},
    {kRepeatedGroup, RepeatedGroup},
});

}  // namespace

Purpose purpose_by_name(std::string_view name) {
  const auto* found =
      std::find_if(kConventions.begin(), kConventions.end(), [&](const Convention& it) {
        return it.name.ends_with('*') ? name.starts_with(it.name.substr(0, it.name.size() - 1))
                                      : name == it.name;
      });
  return found == kConventions.end() ? Custom : found->purpose;
}

}  // namespace sizediff
