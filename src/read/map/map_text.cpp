#include "read/map/map_text.h"

#include <optional>

#include "base/characters.h"
#include "base/fail.h"
#include "base/unicode.h"
#include "read/decompress.h"
#include "read/map/lines.h"

namespace sizediff {
namespace {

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

// Old Macs end lines with a carriage return alone.
InputFile with_newlines(const InputFile& file) {
  const std::string_view start = file.text().substr(0, 1 << 16);
  if (contains(start, "\n") || !contains(start, "\r") || file.bytes().size() > kLargestStream)
    return file;
  std::string text(file.text());
  std::replace(text.begin(), text.end(), '\r', '\n');
  return {file.path(), std::move(text)};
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
  std::optional<std::string> text = from_utf16(plain.text(), *high);
  if (!text) fail("{} is damaged: its UTF-16 holds half of a character.", file.path());
  return with_newlines({file.path(), std::move(*text)});
}

std::string path_as_utf8(std::string_view path) {
  return is_utf8(path) || looks_like_gbk(path) ? std::string(path) : from_latin1(path);
}

}  // namespace sizediff
