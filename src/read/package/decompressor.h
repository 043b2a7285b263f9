// The bytes of a file that is compressed as a whole, as a tar file mostly is.
#pragma once

#include <cstdint>
#include <memory>

#include "base/input_file.h"

namespace sizediff {

class Decompressor {
 public:
  Decompressor() = default;
  virtual ~Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;

  // Valid until the next call, and empty at the end. Throws Error where the file is damaged.
  virtual Bytes next() = 0;
  // How many of the file's bytes that has taken so far.
  virtual std::uint64_t consumed() const = 0;
};

// With gzip, bzip2, xz, zstd, lz4, lzip or compress.
bool looks_compressed(Bytes start);

// Any other file's bytes come as they are. Throws Error.
std::unique_ptr<Decompressor> make_decompressor(const InputFile& file);

}  // namespace sizediff
