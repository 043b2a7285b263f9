// A file's bytes, a block at a time. The pages behind are given back, so that going through a
// package takes no memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/input_file.h"

namespace sizediff {

class Blocks {
 public:
  explicit Blocks(InputFile file) : file_(std::move(file)) {}
  ~Blocks() { file_.release_pages(); }
  Blocks(const Blocks&) = delete;
  Blocks& operator=(const Blocks&) = delete;

  // Empty at the end.
  Bytes next() {
    if (++count_ % kBlocksHeld == 0) file_.release_pages();
    const Bytes block = file_.bytes().subspan(position_, std::min(kBlock, size() - position_));
    position_ += block.size();
    return block;
  }

  void seek(std::uint64_t position) { position_ = std::min(position, size()); }
  std::uint64_t position() const { return position_; }
  std::uint64_t size() const { return file_.bytes().size(); }
  const InputFile& file() const { return file_; }

 private:
  static constexpr std::uint64_t kBlock = 64 << 10;
  static constexpr std::uint64_t kBlocksHeld = 32;

  InputFile file_;
  std::uint64_t position_ = 0;
  std::uint64_t count_ = 0;
};

}  // namespace sizediff
