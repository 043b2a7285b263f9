#include "read/archive/members.h"

#include <charconv>

#include "base/fail.h"
#include "read/byte_reader.h"

namespace sizediff {
namespace {

constexpr std::string_view kMagic = "!<arch>\n";
constexpr std::string_view kThinMagic = "!<thin>\n";
constexpr std::size_t kHeaderSize = 60;
constexpr std::size_t kLongestMemberName = 4096;

std::string_view trimmed(std::string_view text, char filler) {
  return text.substr(0, text.find_last_not_of(filler) + 1);
}

std::uint64_t read_decimal(std::string_view field) {
  const std::string_view digits = trimmed(field, ' ');
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    throw Damage("it has no number where one belongs");
  }
  return value;
}

bool is_symbol_index(std::string_view name) {
  return name == "/" || name == "/SYM64/" || name.starts_with("__.SYMDEF");
}

// GNU ends a name with a slash, and gives a long one as "/OFFSET" into a table. BSD gives a long
// one as "#1/LENGTH", and puts it before the member's bytes.
void resolve_name(ArchiveMember& member, std::string_view long_names) {
  if (member.name.starts_with("#1/") && member.name.size() > 3) {
    const std::uint64_t length = read_decimal(member.name.substr(3));
    if (length > member.bytes.size()) throw Damage("its name is longer than the member");
    member.name = trimmed(as_text(member.bytes.first(length)), '\0');
    member.bytes = member.bytes.subspan(length);
  } else if (member.name.starts_with('/') && !is_symbol_index(member.name)) {
    const std::uint64_t offset = read_decimal(member.name.substr(1));
    if (offset >= long_names.size()) throw Damage("its name lies outside the table of names");
    const std::string_view rest = long_names.substr(offset, kLongestMemberName + 1);
    member.name = trimmed(rest.substr(0, rest.find_first_of({"\n\0", 2})), '/');
  } else if (!is_symbol_index(member.name)) {
    member.name = trimmed(member.name, '/');
  }
  if (member.name.size() > kLongestMemberName) throw Damage("its name has no end");
}

// Nothing marks the end of an archive, but GNU's index has the offset of each symbol's member.
void check_index(const InputFile& file, const ArchiveMember& index) {
  if (!index.name.starts_with('/') || index.bytes.empty()) return;
  const auto word_size = static_cast<std::uint8_t>(index.name == "/" ? 4 : 8);
  ByteReader reader(index.bytes, {.big_endian = true, .word_size = word_size});
  // A count that cannot be right is Microsoft's second index, which is little-endian.
  const std::uint64_t count = reader.word();
  for (std::uint64_t i = 0; i < count && count <= index.bytes.size() / word_size; ++i) {
    const std::uint64_t offset = reader.word();
    if (offset < file.bytes().size()) continue;
    fail("{} is cut short: its index lists a member at {:#x}, past its end.", file.path(), offset);
  }
}

void read_member(const InputFile& file, ByteReader& reader, std::string_view& long_names,
                 Archive& archive) {
  const std::size_t start = reader.position();
  const auto take = [&](std::uint64_t size) {
    if (size > reader.remaining()) {
      fail("{} is cut short: it ends inside the member at {:#x}.", file.path(), start);
    }
    return reader.take(size);
  };
  const std::string_view header = as_text(take(kHeaderSize));
  if (!header.ends_with("`\n")) throw Damage("it has no header");
  ArchiveMember member{trimmed(header.substr(0, 16), ' ')};
  const bool names_table = member.name == "//";
  if (!archive.thin || names_table || is_symbol_index(member.name)) {
    member.bytes = take(read_decimal(header.substr(48, 10)));
    if (reader.position() % 2 == 1 && !reader.at_end()) reader.u8();
  } else if (member.name.find(':') != std::string_view::npos) {
    fail("{} is a thin archive that holds another archive. Pass that one.", file.path());
  }
  if (names_table) {
    long_names = as_text(member.bytes);
    archive.overhead += reader.position() - start;
    return;
  }
  resolve_name(member, long_names);
  member.overhead = reader.position() - start - member.bytes.size();
  if (is_symbol_index(member.name)) {
    check_index(file, member);
    archive.symbol_index += member.bytes.size();
    archive.overhead += member.overhead;
  } else {
    archive.members.push_back(member);
  }
}

}  // namespace

bool looks_like_archive(Bytes bytes) {
  return as_text(bytes).starts_with(kMagic) || as_text(bytes).starts_with(kThinMagic);
}

Archive parse_archive(const InputFile& file) {
  Archive archive{.thin = file.text().starts_with(kThinMagic), .overhead = kMagic.size()};
  std::string_view long_names;
  ByteReader reader(file.bytes(), {});
  for (reader.seek(kMagic.size()); !reader.at_end();) {
    const std::size_t start = reader.position();
    try {
      read_member(file, reader, long_names, archive);
    } catch (const Damage& damage) {
      fail("{} is damaged at the member at {:#x}: {}.", file.path(), start, damage.what());
    }
  }
  return archive;
}

}  // namespace sizediff
