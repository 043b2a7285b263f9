#include "code/isa/code_padding.h"

#include <algorithm>
#include <string_view>

namespace sizediff {
namespace {

using namespace std::string_view_literals;

// The long forms are `nopw` and `nopl` with any number of prefixes.
std::size_t x86_filler(std::string_view code) {
  const std::size_t prefixes = std::min(code.find_first_not_of("\x66\x2e"), code.size());
  code.remove_prefix(prefixes);
  for (const std::string_view filler :
       {"\x90"sv, "\xcc"sv, "\0"sv, "\x0f\x1f\0"sv, "\x0f\x1f\x40\0"sv, "\x0f\x1f\x44\0\0"sv,
        "\x0f\x1f\x80\0\0\0\0"sv, "\x0f\x1f\x84\0\0\0\0\0"sv}) {
    if (code.starts_with(filler)) return prefixes + filler.size();
  }
  return 0;
}

std::size_t filler_size(std::string_view code, Architecture architecture) {
  const auto one_of = [&](std::initializer_list<std::string_view> fillers) -> std::size_t {
    for (const std::string_view filler : fillers) {
      if (code.starts_with(filler)) return filler.size();
    }
    return 0;
  };
  switch (architecture) {
    case Architecture::X86_64:
      return x86_filler(code);
    case Architecture::AArch64:
      return one_of({"\0\0\0\0"sv, "\x1f\x20\x03\xd5"sv, "\xd4\xd4\xd4\xd4"sv});
    case Architecture::Arm:
      return one_of({"\0\0"sv, "\0\xbf"sv, "\xc0\x46"sv, "\xd4\xd4"sv, "\xff\xff"sv});
    case Architecture::RiscV:
      return one_of({"\0\0"sv, "\x01\0"sv, "\x13\0\0\0"sv});
    default:
      return code.find_first_not_of('\0') == std::string_view::npos ? code.size() : 0;
  }
}

}  // namespace

std::size_t leading_code_padding(Bytes code, Architecture architecture) {
  std::size_t size = 0;
  while (const std::size_t filler = filler_size(as_text(code.subspan(size)), architecture)) {
    size += filler;
  }
  return size;
}

}  // namespace sizediff
