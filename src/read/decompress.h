// gzip files, and the zlib and zstd streams of compressed sections.
#pragma once

#include <string>

#include "base/input_file.h"

namespace sizediff {

bool looks_like_gzip(Bytes bytes);

// The file itself unless it is gzipped. Of one that is cut short, what it still holds. Throws Error
// if it is damaged or, once unpacked, over the limit.
InputFile gunzipped(InputFile file);

enum class Compression { Zlib, Zstd };

// Throws Damage unless the stream holds exactly `size` bytes.
std::string decompress(Compression method, Bytes stream, std::size_t size);

}  // namespace sizediff
