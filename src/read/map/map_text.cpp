#include "read/map/map_text.h"

#include <array>
#include <optional>

#include "base/fail.h"
#include "read/decompress.h"
#include "read/map/lines.h"

namespace sizediff {
namespace {

void append_utf8(std::string& text, char32_t point) {
  constexpr std::array<unsigned, 4> kLeads = {0, 0xc0, 0xe0, 0xf0};
  const unsigned trailing = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>(kLeads[trailing] | point >> (6 * trailing));
  for (unsigned i = trailing; i-- > 0;) text += static_cast<char>(0x80 | (point >> (6 * i) & 0x3f));
}

// For UTF-16, which byte of each pair is the high one. Without a byte-order mark the text must
// start in ASCII.
std::optional<std::size_t> utf16_high_byte(std::string_view text) {
  if (text.starts_with("\xff\xfe")) return 1;
  if (text.starts_with("\xfe\xff")) return 0;
  constexpr std::size_t kSample = 16;
  if (text.size() < kSample) return std::nullopt;
  const std::size_t high = text[0] == '\0' ? 0 : 1;
  for (std::size_t i = 0; i < kSample; ++i) {
    if ((text[i] == '\0') != (i % 2 == high)) return std::nullopt;
  }
  return high;
}

std::string from_utf16(Bytes bytes, std::size_t high) {
  const auto unit = [&](std::size_t at) {
    return static_cast<char32_t>(bytes[at + high] << 8 | bytes[at + 1 - high]);
  };
  std::string text;
  text.reserve(bytes.size() / 2);
  for (std::size_t at = 0; at + 2 <= bytes.size(); at += 2) {
    char32_t point = unit(at);
    if (point >> 10 == 0x36 && at + 4 <= bytes.size() && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      point = 0x10000 + ((point & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    append_utf8(text, point);
  }
  return text;
}

// Old Macs end lines with a carriage return alone.
InputFile with_newlines(const InputFile& file) {
  const std::string_view start = file.text().substr(0, 1 << 16);
  if (contains(start, "\n") || !contains(start, "\r") || file.bytes().size() > kLargestStream)
    return file;
  std::string text(file.text());
  std::replace(text.begin(), text.end(), '\r', '\n');
  return {file.path(), std::move(text)};
}

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

bool is_utf8(std::string_view text) {
  int trailing = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte >> 6 == 2) != (trailing > 0) || byte == 0xc0 || byte == 0xc1 || byte > 0xf4) {
      return false;
    }
    trailing = trailing > 0 ? trailing - 1 : byte >= 0xf0 ? 3 : byte >= 0xe0 ? 2 : byte >= 0xc0;
  }
  return trailing == 0;
}

// Latin-1 has an accent or two inside a word. GBK has runs of bytes above ASCII that stand alone.
bool looks_like_gbk(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::size_t end = at;
    while (end < text.size() && !is_ascii(text[end])) ++end;
    const bool in_word =
        (at > 0 && is_letter(text[at - 1])) || (end < text.size() && is_letter(text[end]));
    if (end - at >= (in_word ? 4U : 2U)) return true;
    at = end;
  }
  return false;
}

}  // namespace

InputFile plain_text_of(const InputFile& file) {
  InputFile plain = gunzipped(file);
  const auto high = utf16_high_byte(plain.text());
  if (!high) return with_newlines(plain);
  if (plain.bytes().size() > kLargestStream) {
    fail("{} is over {} GiB of UTF-16. Save it as UTF-8.", file.path(), kLargestStream >> 30);
  }
  return with_newlines({file.path(), from_utf16(plain.bytes(), *high)});
}

std::string path_as_utf8(std::string_view path) {
  if (is_utf8(path) || looks_like_gbk(path)) return std::string(path);
  std::string converted;
  for (const char c : path) append_utf8(converted, static_cast<unsigned char>(c));
  return converted;
}

}  // namespace sizediff
