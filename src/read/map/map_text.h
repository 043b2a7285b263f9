// From a map as it was saved to plain text.
#pragma once

#include <string>
#include <string_view>

#include "base/input_file.h"

namespace sizediff {

// The file unpacked from gzip and converted from UTF-16; the same bytes where it is neither. Of a
// gzip file that is cut short, what it still holds. Throws Error if it is damaged or too large.
InputFile plain_text_of(const InputFile& file);

// A linker copies paths byte for byte, in the code page of its host. Those that are not UTF-8 are
// taken for GBK if they look like it, and else for Latin-1.
std::string path_as_utf8(std::string_view path);

}  // namespace sizediff
