// From a map as it was saved to plain text.
#pragma once

#include <string>
#include <string_view>

#include "base/input_file.h"

namespace sizediff {

// The file unpacked from gzip and converted from UTF-16; the same bytes where it is neither. Of a
// gzip file that is cut short, what it still holds. Throws Error if it is damaged or too large.
InputFile plain_text_of(const InputFile& file);

// A linker copies paths byte for byte, in the code page of its host. Latin-1 is converted. The
// bytes of GBK and its like stay as they are, and reports show them escaped.
std::string path_as_utf8(std::string_view path);

}  // namespace sizediff
