// sizediff-lief FORMAT SECONDS BYTES: the one program that has LIEF in it. See contained.h.
#include <sys/resource.h>
#include <unistd.h>

#include <LIEF/BinaryStream/SpanStream.hpp>
#include <LIEF/COFF/AuxiliarySymbol.hpp>
#include <LIEF/MachO.hpp>
#include <LIEF/PE.hpp>
#include <LIEF/PE/exceptions_info/AArch64/UnpackedFunction.hpp>
#include <LIEF/PE/exceptions_info/RuntimeFunctionX64.hpp>
#include <LIEF/logging.hpp>
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <new>
#include <unordered_map>

#include "read/lief/tables.h"

namespace sizediff::lief {
namespace {

namespace macho = LIEF::MachO;
namespace pe = LIEF::PE;
using File = std::vector<std::uint8_t>;

Name keep(std::string_view name, Tables& tables) {
  const Name kept = {static_cast<std::uint32_t>(tables.text.size()),
                     static_cast<std::uint32_t>(name.size())};
  tables.text += name;
  return kept;
}

// 0 past the end.
std::uint32_t word_at(LIEF::span<const std::uint8_t> bytes, std::uint64_t offset) {
  std::uint32_t word = 0;
  if (offset + sizeof word <= bytes.size()) std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

void copy_segments(const macho::Binary& binary, MachOTables& tables) {
  for (const macho::SegmentCommand& segment : binary.segments()) {
    if (segment.file_size() > 0) {
      tables.header.end = std::max(tables.header.end, segment.file_offset() + segment.file_size());
    }
    for (const macho::Section& section : segment.sections()) {
      tables.sections.push_back(
          {keep(section.segment_name(), tables),
           keep(section.name(), tables),
           section.address(),
           section.size(),
           section.offset(),
           {section.relocation_offset(), 8ULL * section.numberof_relocations()},
           section.raw_flags(),
           segment.init_protection()});
    }
    for (const macho::Relocation& relocation : segment.relocations()) {
      const auto* chained = relocation.cast<macho::RelocationFixup>();
      tables.links.push_back({relocation.address(),
                              chained != nullptr ? chained->target() : 0,
                              {},
                              chained != nullptr ? LinkTable::ChainedFixups : LinkTable::Rebases});
    }
  }
}

// LIEF has a symbol's name, but not where that lies.
void copy_symbols(const macho::Binary& binary, const File& file, MachOTables& tables) {
  const macho::SymbolCommand* command = binary.symbol_command();
  if (command == nullptr) return;
  const std::uint64_t entry_size = binary.header().is_64bit() ? 16 : 12;
  const std::uint64_t count = command->numberof_symbols();
  tables.header.symbols = {command->symbol_offset(), count * entry_size};
  tables.header.names = {command->strings_offset(), command->strings_size()};
  for (const macho::Symbol& symbol : binary.symbols()) {
    if (tables.symbols.size() == count || symbol.origin() != macho::Symbol::ORIGIN::SYMTAB) break;
    tables.symbols.push_back(
        {symbol.value(),
         word_at(file, command->symbol_offset() + tables.symbols.size() * entry_size),
         symbol.description(), symbol.raw_type(), symbol.numberof_sections()});
  }
}

LinkTable table_of(const macho::BindingInfo& binding) {
  using Class = macho::DyldBindingInfo::CLASS;
  if (binding.cast<macho::ChainedBindingInfo>() != nullptr) return LinkTable::ChainedFixups;
  const auto* listed = binding.cast<macho::DyldBindingInfo>();
  if (listed == nullptr) return LinkTable::IndirectSymbols;
  return listed->binding_class() == Class::WEAK   ? LinkTable::WeakBindings
         : listed->binding_class() == Class::LAZY ? LinkTable::LazyBindings
                                                  : LinkTable::Bindings;
}

void copy_bindings(const macho::Binary& binary, MachOTables& tables) {
  constexpr std::uint8_t kKindBits = 0xee;
  constexpr std::uint8_t kInSection = 0x0e;
  std::unordered_map<const macho::Symbol*, Name> names;
  for (const macho::BindingInfo& binding : binary.bindings()) {
    const macho::Symbol* symbol = binding.symbol();
    if (symbol == nullptr || symbol->name().empty()) continue;
    const auto [name, is_new] = names.try_emplace(symbol);
    if (is_new) name->second = keep(symbol->name(), tables);
    const bool is_defined = (symbol->raw_type() & kKindBits) == kInSection;
    tables.links.push_back({binding.address(), is_defined ? symbol->value() + binding.addend() : 0,
                            name->second, table_of(binding)});
  }
}

void copy_command(const macho::LoadCommand& command, MachOTables& tables) {
  using Type = macho::LoadCommand::TYPE;
  using enum LinkTable;
  const auto add = [&](LinkTable kind, std::uint64_t start, std::uint64_t size) {
    if (size > 0) tables.tables.push_back({{start, size}, kind});
  };
  // Many commands are only the place and the size of a table.
  const auto add_data = [&](LinkTable kind) {
    add(kind, word_at(command.data(), 8), word_at(command.data(), 12));
  };
  if (const auto* info = command.cast<macho::DyldInfo>()) {
    add(Rebases, info->rebase().first, info->rebase().second);
    add(Bindings, info->bind().first, info->bind().second);
    add(WeakBindings, info->weak_bind().first, info->weak_bind().second);
    add(LazyBindings, info->lazy_bind().first, info->lazy_bind().second);
    add(Exports, info->export_info().first, info->export_info().second);
  } else if (const auto* symbols = command.cast<macho::DynamicSymbolCommand>()) {
    add(IndirectSymbols, symbols->indirect_symbol_offset(), 4ULL * symbols->nb_indirect_symbols());
    add(Relocations, symbols->external_relocation_offset(),
        8ULL * symbols->nb_external_relocations());
    add(Relocations, symbols->local_relocation_offset(), 8ULL * symbols->nb_local_relocations());
  } else if (const auto* encryption = command.cast<macho::EncryptionInfo>()) {
    if (encryption->crypt_id() == 0) return;
    tables.header.encrypted = {encryption->crypt_offset(), encryption->crypt_size()};
  }
  switch (command.command()) {
    case Type::DYLD_CHAINED_FIXUPS:
      return add_data(ChainedFixups);
    case Type::DYLD_EXPORTS_TRIE:
      return add_data(Exports);
    case Type::FUNCTION_STARTS:
      return add_data(FunctionStarts);
    case Type::DATA_IN_CODE:
      return add_data(DataInCode);
    case Type::CODE_SIGNATURE:
    case Type::DYLIB_CODE_SIGN_DRS:
      return add_data(Signature);
    case Type::SEGMENT_SPLIT_INFO:
    case Type::LINKER_OPTIMIZATION_HINT:
    case Type::ATOM_INFO:
      return add_data(Hints);
    default:
      return;
  }
}

// Before LC_BUILD_VERSION, only its processor told a simulator's build from a device's.
void copy_versions(const macho::Binary& binary, MachOTables& tables) {
  using Type = macho::LoadCommand::TYPE;
  using Platform = macho::BuildVersion::PLATFORMS;
  using Tool = macho::BuildToolVersion::TOOLS;
  const macho::Header::CPU_TYPE cpu = binary.header().cpu_type();
  const bool x86 = cpu == macho::Header::CPU_TYPE::X86 || cpu == macho::Header::CPU_TYPE::X86_64;
  Platform platform = binary.platform();
  if (binary.has(Type::VERSION_MIN_MACOSX)) platform = Platform::MACOS;
  if (binary.has(Type::VERSION_MIN_IPHONEOS))
    platform = x86 ? Platform::IOS_SIMULATOR : Platform::IOS;
  if (binary.has(Type::VERSION_MIN_TVOS))
    platform = x86 ? Platform::TVOS_SIMULATOR : Platform::TVOS;
  if (binary.has(Type::VERSION_MIN_WATCHOS)) {
    platform = x86 ? Platform::WATCHOS_SIMULATOR : Platform::WATCHOS;
  }
  tables.header.platform = static_cast<std::uint32_t>(platform);
  if (!binary.has_build_version()) return;
  for (const macho::BuildToolVersion& tool : binary.build_version()->tools()) {
    if (tool.tool() != Tool::LD && tool.tool() != Tool::LLD) continue;
    const auto [major, minor, patch] = tool.version();
    tables.header.linker =
        keep((tool.tool() == Tool::LD ? "Apple ld " : "LLD ") + std::to_string(major) + "." +
                 std::to_string(minor) + "." + std::to_string(patch),
             tables);
  }
}

void parse(const File& file, MachOTables& tables) {
  macho::ParserConfig wanted;
  // The symbol table has the exports too, and LIEF takes quadratic time where it has not.
  wanted.parse_dyld_exports = wanted.parse_overlay = false;
  const std::unique_ptr<macho::Binary> parsed =
      macho::BinaryParser::parse(std::make_unique<LIEF::SpanStream>(file), 0, wanted);
  if (!parsed || parsed->commands().size() != parsed->header().nb_cmds()) {
    tables.problem = "its load commands cannot be read";
    return;
  }
  const macho::Binary& binary = *parsed;
  MachOHeader& header = tables.header;
  header.file_type = static_cast<std::uint32_t>(binary.header().file_type());
  header.flags = binary.header().flags();
  header.commands_size = binary.header().sizeof_cmds();
  header.base = binary.imagebase();
  header.entry = binary.has_entrypoint() ? binary.entrypoint() : 0;
  copy_segments(binary, tables);
  copy_symbols(binary, file, tables);
  copy_bindings(binary, tables);
  copy_versions(binary, tables);
  for (const macho::LoadCommand& command : binary.commands()) copy_command(command, tables);
  for (const macho::DylibCommand& library : binary.libraries()) {
    if (library.command() == macho::LoadCommand::TYPE::ID_DYLIB) continue;
    tables.libraries.push_back(keep(library.name(), tables));
  }
  if (binary.has_function_starts()) tables.function_starts = binary.function_starts()->functions();
  if (binary.has_data_in_code()) {
    for (const macho::DataCodeEntry& entry : binary.data_in_code()->entries()) {
      tables.data_in_code.push_back({entry.offset(), entry.length()});
    }
  }
  if (tables.links.size() > file.size() / 2)
    tables.problem = "it has more fixups than words to fix";
}

void copy_header(const pe::Binary& binary, PeTables& tables) {
  const pe::Header& first = binary.header();
  const pe::OptionalHeader& second = binary.optional_header();
  const auto range_of = [](const pe::DataDirectory* directory) {
    return directory != nullptr && directory->RVA() != 0
               ? Range{directory->RVA(), directory->size()}
               : Range{};
  };
  const pe::CodeViewPDB* pdb = binary.codeview_pdb();
  tables.header = {.base = second.imagebase(),
                   .machine = static_cast<std::uint32_t>(first.machine()),
                   .word_size = binary.type() == pe::PE_TYPE::PE32 ? 4U : 8U,
                   .characteristics = first.characteristics(),
                   .timestamp = first.time_date_stamp(),
                   .entry = second.addressof_entrypoint(),
                   .size = second.sizeof_headers(),
                   .linker_major = second.major_linker_version(),
                   .linker_minor = second.minor_linker_version(),
                   .has_rich_header = binary.has_rich_header() ? 1U : 0U,
                   .section_count = first.numberof_sections(),
                   .symbols = {first.pointerto_symbol_table(), 18ULL * first.numberof_symbols()},
                   .signature = range_of(binary.cert_dir()),
                   .exports = range_of(binary.export_dir()),
                   .relocations = range_of(binary.relocation_dir()),
                   .functions = range_of(binary.exceptions_dir()),
                   .resources = range_of(binary.rsrc_dir()),
                   .pdb = keep(pdb != nullptr ? pdb->filename() : "", tables)};
}

void copy_imports(const auto& library, std::uint32_t slot, std::uint32_t lookup, PeTables& tables) {
  tables.libraries.push_back(keep(library.name(), tables));
  for (const auto& entry : library.entries()) {
    const std::string name =
        entry.is_ordinal() ? library.name() + " #" + std::to_string(entry.ordinal()) : entry.name();
    tables.imports.push_back(
        {keep(name, tables), slot, lookup,
         entry.is_ordinal() ? 0 : static_cast<std::uint32_t>(entry.hint_name_rva())});
    slot += tables.header.word_size;
    if (lookup != 0) lookup += tables.header.word_size;
  }
}

PeFunction function_of(const pe::RuntimeFunctionX64& entry) {
  constexpr int kLongestChain = 32;
  using Flags = pe::RuntimeFunctionX64::UNWIND_FLAGS;
  PeFunction function = {entry.rva_start(), entry.size(), entry.rva_start()};
  const auto* info = entry.unwind_info();
  if (info == nullptr) return function;
  function.codes = entry.unwind_rva();
  function.handler = info->handler.value_or(0);
  // A header, an even number of codes, and then a handler or the entry that it continues.
  function.codes_size = 4 + 2 * ((info->count_opcodes + 1U) & ~1U) +
                        (info->has(Flags::CHAIN_INFO) ? 12
                         : function.handler != 0      ? 4
                                                      : 0);
  for (int i = 0; i < kLongestChain && info != nullptr && info->chained != nullptr; ++i) {
    function.whole = info->chained->rva_start();
    info = info->chained->unwind_info();
  }
  return function;
}

PeFunction function_of(const pe::RuntimeFunctionAArch64& entry) {
  PeFunction function = {entry.rva_start(), entry.length(), entry.rva_start()};
  if (const auto* info = entry.as<pe::unwind_aarch64::UnpackedFunction>()) {
    function.codes = info->xdata_rva();
    function.handler = info->X() != 0 ? info->exception_handler() : 0;
    function.codes_size = 4 * (1 + (info->is_extended() ? 1 : 0) + info->epilog_scopes().size() +
                               info->code_words() + info->X());
  }
  return function;
}

void parse(const File& file, PeTables& tables) {
  pe::ParserConfig wanted;
  wanted.parse_signature = wanted.parse_rsrc = false;
  wanted.parse_exceptions = true;
  const std::unique_ptr<pe::Binary> parsed = pe::Parser::parse(file.data(), file.size(), wanted);
  if (!parsed) {
    tables.problem = "its headers cannot be read";
    return;
  }
  const pe::Binary& binary = *parsed;
  copy_header(binary, tables);
  for (const pe::Section& section : binary.sections()) {
    const LIEF::COFF::String* long_name = section.coff_string();
    tables.sections.push_back(
        {keep(long_name != nullptr ? long_name->str() : section.name(), tables),
         static_cast<std::uint32_t>(section.virtual_address()), section.virtual_size(),
         section.pointerto_raw_data(), section.sizeof_raw_data(), section.characteristics()});
  }
  for (const pe::Import& it : binary.imports()) {
    copy_imports(it, it.import_address_table_rva(), it.import_lookup_table_rva(), tables);
  }
  for (const pe::DelayImport& it : binary.delay_imports()) {
    copy_imports(it, it.iat(), it.names_table(), tables);
  }
  if (binary.has_exports()) {
    for (const pe::ExportEntry& entry : binary.get_export()->entries()) {
      if (entry.is_extern()) continue;
      tables.exports.push_back({keep(entry.name(), tables), entry.address()});
    }
  }
  std::uint32_t block_start = 0;
  for (const pe::Relocation& block : binary.relocations()) {
    std::uint32_t offset = block_start + 8;
    for (const pe::RelocationEntry& entry : block.entries()) {
      using Type = pe::RelocationEntry::BASE_TYPES;
      if (entry.type() == Type::DIR64 || entry.type() == Type::HIGHLOW) {
        tables.relocations.push_back({block.virtual_address() + entry.position(), offset});
      }
      offset += 2;
    }
    block_start += block.block_size();
  }
  for (const pe::ExceptionInfo& info : binary.exceptions()) {
    if (const auto* x64 = info.as<pe::RuntimeFunctionX64>()) {
      tables.functions.push_back(function_of(*x64));
    } else if (const auto* arm64 = info.as<pe::RuntimeFunctionAArch64>()) {
      tables.functions.push_back(function_of(*arm64));
    }
  }
  for (const LIEF::COFF::Symbol& symbol : binary.symbols()) {
    tables.symbols.push_back({keep(symbol.name(), tables),
                              static_cast<std::uint32_t>(symbol.value()), symbol.section_idx(),
                              static_cast<std::uint32_t>(symbol.storage_class()),
                              static_cast<std::uint32_t>(1 + symbol.auxiliary_symbols().size())});
  }
}

template <typename Part>
void send(const Part& part) {
  if constexpr (requires { part.data(); }) {
    send(std::uint64_t{part.size()});
    if (!part.empty()) std::fwrite(part.data(), sizeof *part.data(), part.size(), stdout);
  } else {
    std::fwrite(&part, sizeof part, 1, stdout);
  }
}

template <typename Found>
int serve() {
  std::vector<Found> answers;
  for (std::uint64_t size = 0; std::fread(&size, sizeof size, 1, stdin) == 1;) {
    File file(size);
    if (std::fread(file.data(), 1, size, stdin) != size) return 1;
    parse(file, answers.emplace_back());
  }
  for (Found& answer : answers) answer.each_part([](const auto&... parts) { (send(parts), ...); });
  return std::fflush(stdout) == 0 ? 0 : 1;
}

// A lower limit that is in force stays.
void limit(int resource, rlim_t soft, rlim_t hard) {
  rlimit now{};
  getrlimit(resource, &now);
  now = {std::min(now.rlim_cur, soft), std::min(now.rlim_max, hard)};
  setrlimit(resource, &now);
}

}  // namespace
}  // namespace sizediff::lief

int main(int count, char** arguments) {
  using namespace sizediff::lief;
  if (count != 4) {
    std::fputs("This program is a part of sizediff, which runs it.\n", stderr);
    return 2;
  }
  const rlim_t seconds = std::strtoull(arguments[2], nullptr, 10);
  const rlim_t bytes = std::strtoull(arguments[3], nullptr, 10);
  limit(RLIMIT_CORE, 0, 0);
  limit(RLIMIT_CPU, seconds, seconds + 1);
  limit(RLIMIT_AS, bytes, bytes);
  std::set_new_handler([] { _exit(kOutOfMemory); });
  LIEF::logging::disable();
  return arguments[1] == kPeWord ? serve<PeTables>() : serve<MachOTables>();
}
