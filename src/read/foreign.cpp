#include "read/foreign.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "read/model/model.h"

namespace sizediff {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kPassTheElf =
    "Pass the ELF file that it was made from (often .elf, .axf or .out), or the linker's map.";
constexpr std::string_view kUnpack =
    "It is no tar file, or is damaged. Unpack it, and pass the ELF file or the map inside.";
constexpr std::string_view kPassTheFolder = "Unpack it, and pass the folder.";

// Of the two, only what their readers do not take comes here.
constexpr ForeignFormat kMachO = {
    "a Mach-O file that is big-endian, or linked and inside an archive",
    "Pass the linker's map instead: link with -Wl,-map,FILE.", "Mach-O"};
constexpr ForeignFormat kPe = {"a DOS program, or a Windows PE file that is damaged or cut short",
                               "Pass the file as it was linked.", "PE"};
constexpr ForeignFormat kCoff = {"COFF, Windows' format for objects",
                                 "Pass the linked program or DLL, or the linker's map.", "COFF"};
constexpr ForeignFormat kBitcode = {
    "LLVM bitcode for LTO, which has no machine code until it is linked",
    "Pass the linked program, or compile without -flto.", "bitcode"};

struct Magic {
  std::string_view start;
  ForeignFormat format;
};

constexpr auto kMagics = std::to_array<Magic>({
    {"\xcf\xfa\xed\xfe", kMachO},
    {"\xce\xfa\xed\xfe", kMachO},
    {"\xfe\xed\xfa\xcf", kMachO},
    {"\xfe\xed\xfa\xce", kMachO},
    {"MZ", kPe},
    {"Microsoft C/C++ MSF",
     {"a PDB file, which is not read", "Pass the program or DLL, with the map that /MAP writes."}},
    {"\x64\x86", kCoff},
    {"\x64\xaa", kCoff},
    {"\x4c\x01", kCoff},
    {"\0\0\xff\xff"sv, kCoff},
    {"BC\xc0\xde", kBitcode},
    {"\xde\xc0\x17\x0b", kBitcode},
    {"\0asm"sv, {"WebAssembly", "Pass a native build of the same code.", "WebAssembly"}},
    {"UF2\nWQ]\x9e", {"a UF2 firmware image, which has no sections or symbols", kPassTheElf}},
    {"7z\xbc\xaf", {"a 7-Zip archive", kPassTheFolder, "7-Zip", true}},
    {"Rar!\x1a\x07", {"a RAR archive", kPassTheFolder, "RAR", true}},
    {"\xfd"
     "7zXZ",
     {"compressed with xz", kUnpack}},
    {"\x28\xb5\x2f\xfd", {"compressed with zstd", kUnpack}},
    {"BZh9", {"compressed with bzip2", kUnpack}},
    {"#!", {"a script", "If it wraps a program, as libtool's do, pass that program."}},
});

bool starts_with_hex(std::string_view text, std::size_t digits) {
  return text.size() >= digits &&
         text.substr(0, digits).find_first_not_of("0123456789ABCDEFabcdef") == text.npos;
}

bool is_text(std::string_view text) {
  const std::string_view start = text.substr(0, 4096);
  const bool utf16 = start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff");
  return utf16 || std::none_of(start.begin(), start.end(),
                               [](unsigned char byte) { return byte < '\t' || byte == 0xff; });
}

}  // namespace

std::optional<ForeignFormat> recognise_foreign(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  for (const Magic& magic : kMagics) {
    if (text.starts_with(magic.start)) return magic.format;
  }
  if (text.starts_with(':') && starts_with_hex(text.substr(1), 10)) {
    return {{"an Intel HEX image, which has no sections or symbols", kPassTheElf}};
  }
  if (text.starts_with('S') && starts_with_hex(text.substr(1), 9)) {
    return {{"a Motorola S-record image, which has no sections or symbols", kPassTheElf}};
  }
  if (text.size() > 262 && text.substr(257, 5) == "ustar") {
    return {{"a tar file that is cut short", "Fetch or build it again."}};
  }
  return std::nullopt;
}

void refuse_foreign(std::string_view path, Bytes bytes) {
  if (const std::optional<ForeignFormat> format = recognise_foreign(bytes)) {
    fail("{} is {}. {}", path, format->name, format->advice);
  }
  if (const std::optional<ModelFormat> format = recognise_model(bytes)) {
    fail("{} is a .{} model, not a build. To check a build against it: sizediff selection BUILD {}",
         path, name_of(*format), path);
  }
  const std::string_view text = as_text(bytes);
  if (!is_text(text)) {
    fail("{} is not an ELF file: it looks like a raw binary, which has no sections or symbols. {}",
         path, kPassTheElf);
  }
  const std::string_view start = text.substr(0, 4096);
  if (start.find("GROUP (") != start.npos || start.find("INPUT(") != start.npos) {
    fail("{} is a linker script that stands for other files. Pass one of those that it names.",
         path);
  }
  fail(
      "{} is text, but not a linker map that sizediff knows. Pass a binary, an archive, a "
      "snapshot, or a map such as -Wl,-Map=FILE writes.",
      path);
}

}  // namespace sizediff
