#include "read/package/member_kind.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/file_name.h"
#include "base/hash.h"
#include "read/archive/members.h"
#include "read/elf/debug_file.h"
#include "read/elf/symbols.h"
#include "read/foreign.h"
#include "read/lief/contained.h"
#include "read/macho/macho_file.h"
#include "read/pe/parts.h"
#include "read/read_build.h"

namespace sizediff {
namespace {

constexpr std::string_view kAndroid = "Android";
constexpr std::string_view kApple = "Apple";

// Every program has `main`, and the names that C keeps for the toolchain.
bool add_to_sample(std::string_view name, std::set<std::uint64_t>& sample) {
  if (name.empty() || name == "main" || (name.starts_with('_') && !name.starts_with("_Z")))
    return false;
  const std::uint64_t hash = hash_text(name);
  if (sample.size() < kNameSampleSize || hash < *sample.rbegin()) sample.insert(hash);
  if (sample.size() > kNameSampleSize) sample.erase(*sample.rbegin());
  return true;
}

void sample_names(const ElfFile& elf, std::set<std::uint64_t>& sample) {
  for (const std::uint32_t type : {SHT_DYNSYM, SHT_SYMTAB}) {
    bool any = false;
    for (const ElfSymbol& symbol : read_symbol_table(elf, type).symbols) {
      if (symbol.undefined || symbol.size == 0 || symbol.binding != STB_GLOBAL) continue;
      any |= add_to_sample(symbol.name, sample);
    }
    if (any) return;
  }
}

void identify_elf(const std::string& name, Bytes bytes, PackageMember& member) {
  const ElfFile elf = parse_elf(name, bytes);
  if (is_debug_file(elf)) return;
  member.kind = MemberKind::Binary;
  member.architecture = name_of(Processor{elf.machine});
  if (elf.section_named(".note.android.ident") != nullptr) member.platform = kAndroid;
  std::set<std::uint64_t> sample;
  try {
    sample_names(elf, sample);
  } catch (const Damage& damage) {
    refuse_damaged(name, damage);
  }
  member.name_sample.assign(sample.begin(), sample.end());
}

// Its first bytes tell what it runs on, even where it cannot be read.
void identify_macho(const std::string& name, Bytes bytes, PackageMember& member) {
  if (is_macho_debug_file(bytes)) return;
  identify_other(bytes, member);
  const lief::MachOTables tables = std::move(parse_macho_files(name, std::array{bytes})[0]);
  const MachOFile file = open_macho(name, bytes, tables);
  member.architecture = name_of(file.processor);
  if (!platform_of(file).empty()) member.platform = platform_of(file);
  std::set<std::uint64_t> sample;
  for (std::size_t i = 0; i < file.names.size(); ++i) {
    const lief::MachOSymbol& symbol = tables.symbols[i];
    if (is_defined(symbol) && is_external(symbol) && !is_weak(symbol))
      add_to_sample(source_name(file.names[i]), sample);
  }
  member.name_sample.assign(sample.begin(), sample.end());
  member.kind = MemberKind::Binary;
  member.unread.clear();
}

void identify_pe(const InputFile& file, PackageMember& member) {
  identify_other(file.bytes(), member);
  const lief::PeTables tables = parse_pe_file(file);
  std::set<std::uint64_t> sample;
  for (const lief::PeExport& it : tables.exports) add_to_sample(tables[it.name], sample);
  member.name_sample.assign(sample.begin(), sample.end());
  member.kind = MemberKind::Binary;
  member.unread.clear();
}

void identify_archive(const InputFile& file, PackageMember& member) {
  const Archive archive = parse_archive(file);
  if (archive.thin) member.kind = MemberKind::Binary;
  if (archive.thin || archive.members.empty()) return;
  for (const ArchiveMember& object : archive.members) {
    if (looks_like_elf(object.bytes)) return identify_elf(file.path(), object.bytes, member);
    if (is_macho_object(object.bytes)) return identify_macho(file.path(), object.bytes, member);
  }
  identify_other(archive.members.back().bytes, member);
  if (member.kind != MemberKind::Plain) return;
  member.kind = MemberKind::Unread;
  member.unread = "archive";
}

std::uint32_t word_at(Bytes bytes, std::uint64_t offset) {
  if (!fits(offset, 4, bytes.size())) return 0;
  return ByteReader(bytes.subspan(offset), {.big_endian = false}).u32();
}

// "iOS simulator" for `X.xcframework/ios-arm64-simulator/`; empty outside an xcframework.
std::string platform_of_slice(std::string_view path) {
  constexpr std::string_view kBundle = ".xcframework/";
  const std::size_t bundle = path.rfind(kBundle);
  if (bundle == path.npos) return "";
  std::string_view slice = path.substr(bundle + kBundle.size());
  slice = slice.substr(0, slice.find('/'));
  std::string system(slice.substr(0, slice.find('-')));
  if (!system.ends_with("os")) return "";
  system.replace(system.size() - 2, 2, "OS");
  return slice.ends_with("-simulator")     ? system + " simulator"
         : slice.ends_with("-maccatalyst") ? "Mac Catalyst"
                                           : system;
}

std::string folder_name_of(const PackageMember& member) {
  return std::filesystem::path(member.path).parent_path().filename();
}

}  // namespace

bool starts_binary(Bytes start) {
  return looks_like_pe(start) ||
         starts_binary_build({"", std::string(as_text(start).substr(0, 8))});
}

void identify_binary(const InputFile& file, PackageMember& member) {
  if (looks_like_archive(file.bytes())) return identify_archive(file, member);
  if (looks_like_macho(file.bytes())) return identify_macho(file.path(), file.bytes(), member);
  if (looks_like_pe(file.bytes())) return identify_pe(file, member);
  identify_elf(file.path(), file.bytes(), member);
}

void identify_other(Bytes start, PackageMember& member) {
  const std::optional<ForeignFormat> format = recognise_foreign(start);
  if (!format || format->word.empty()) return;
  if (format->word == "PE") {
    if (!looks_like_pe(start)) return;
    member.platform = "Windows";
    member.architecture =
        name_of(processor_of_pe(word_at(start, word_at(start, 0x3c) + 4) & 0xffff));
  } else if (format->word == "COFF") {
    const auto is_named = [&](std::string_view end) { return member.path.ends_with(end); };
    if (!std::ranges::any_of(std::array{".obj", ".o", ".lib", ".a"}, is_named)) return;
  } else if (format->word == "Mach-O") {
    member.platform = kApple;
    if (looks_like_macho(start))
      member.architecture = name_of(processor_of_macho(word_at(start, 4)));
  } else if (format->word == "WebAssembly") {
    member.architecture = format->word;
  }
  member.kind = format->holds_files ? MemberKind::Sealed : MemberKind::Unread;
  member.unread = format->word;
}

void name_platforms(std::span<PackageMember> members) {
  const bool for_android = std::ranges::any_of(members, [](const PackageMember& member) {
    const std::string folder = folder_name_of(member);
    return file_name_of(member.path) == "AndroidManifest.xml" || folder == "arm64-v8a" ||
           folder == "armeabi-v7a";
  });
  const std::set<std::string> abis = {"arm64-v8a", "armeabi-v7a", "armeabi",
                                      "x86",       "x86_64",      "riscv64"};
  for (PackageMember& member : members) {
    if (member.kind == MemberKind::Plain) continue;
    if (std::string slice = platform_of_slice(member.path); !slice.empty()) {
      member.platform = std::move(slice);
    } else if (for_android && member.platform.empty() && abis.contains(folder_name_of(member))) {
      member.platform = kAndroid;
    }
  }
}

}  // namespace sizediff
