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
#include "read/read_build.h"

namespace sizediff {
namespace {

constexpr std::string_view kAndroid = "Android";
constexpr std::string_view kApple = "Apple";

// Every program has `main`, and the names that C keeps for the toolchain.
bool is_telling(const ElfSymbol& symbol) {
  return !symbol.undefined && symbol.size > 0 && symbol.binding == STB_GLOBAL &&
         symbol.name != "main" && (!symbol.name.starts_with('_') || symbol.name.starts_with("_Z"));
}

void sample_names(const ElfFile& elf, std::set<std::uint64_t>& sample) {
  for (const std::uint32_t type : {SHT_DYNSYM, SHT_SYMTAB}) {
    bool any = false;
    for (const ElfSymbol& symbol : read_symbol_table(elf, type).symbols) {
      if (!is_telling(symbol)) continue;
      any = true;
      const std::uint64_t hash = hash_text(symbol.name);
      if (sample.size() < kNameSampleSize || hash < *sample.rbegin()) sample.insert(hash);
      if (sample.size() > kNameSampleSize) sample.erase(*sample.rbegin());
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

void identify_archive(const InputFile& file, PackageMember& member) {
  const Archive archive = parse_archive(file);
  if (archive.thin) member.kind = MemberKind::Binary;
  if (archive.thin || archive.members.empty()) return;
  for (const ArchiveMember& object : archive.members) {
    if (looks_like_elf(object.bytes)) return identify_elf(file.path(), object.bytes, member);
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

using Machines = std::array<std::pair<std::uint32_t, Processor>, 4>;

std::string architecture_in(const Machines& machines, std::uint32_t number) {
  const auto* found = std::ranges::find(machines, number, &Machines::value_type::first);
  return found == machines.end() ? "" : name_of(found->second);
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
  return starts_binary_build({"", std::string(as_text(start).substr(0, 8))});
}

void identify_binary(const InputFile& file, PackageMember& member) {
  if (looks_like_archive(file.bytes())) return identify_archive(file, member);
  identify_elf(file.path(), file.bytes(), member);
}

void identify_other(Bytes start, PackageMember& member) {
  using enum Processor;
  const std::optional<ForeignFormat> format = recognise_foreign(start);
  if (!format || format->word.empty()) return;
  if (format->word == "PE") {
    // Text and models can start with its two letters too.
    const std::uint64_t header = word_at(start, 0x3c);
    if (word_at(start, header) != 0x4550) return;
    member.platform = "Windows";
    member.architecture =
        architecture_in({{{0x8664, X86_64}, {0xaa64, AArch64}, {0x14c, X86}, {0x1c4, Arm}}},
                        word_at(start, header + 4) & 0xffff);
  } else if (format->word == "COFF") {
    const auto is_named = [&](std::string_view end) { return member.path.ends_with(end); };
    if (!std::ranges::any_of(std::array{".obj", ".o", ".lib", ".a"}, is_named)) return;
  } else if (format->word == "Mach-O") {
    member.platform = kApple;
    // A fat file has the count of its slices there, the high byte first.
    member.architecture = architecture_in(
        {{{0x1000007, X86_64}, {0x100000c, AArch64}, {7, X86}, {12, Arm}}}, word_at(start, 4));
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
