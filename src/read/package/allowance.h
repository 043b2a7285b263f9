// How much a package may unpack to. A decompression bomb is refused as soon as it has shown itself.
#pragma once

#include <cstdint>
#include <string>

#include "sizediff/error.h"

namespace sizediff {

// Unlike damage, it ends the reading of all the packages around the one that has it.
class OverLimit : public Error {
 public:
  using Error::Error;
};

// One serves a package and all those in it. Its functions throw OverLimit.
class Allowance {
 public:
  explicit Allowance(std::string path) : path_(std::move(path)) {}

  // Of a package that lies on disk: all of its bytes, and then those that have been read.
  void add_package(std::uint64_t size) { package_size_ += size; }
  void add_packed(std::uint64_t bytes);

  void add_unpacked(std::uint64_t bytes);
  // For a file that states its size.
  void expect_unpacked(std::uint64_t bytes) const;
  void add_entry(const std::string& name);
  void check_depth(int depth) const;
  // Of a zip file's table of contents, or of one header.
  void check_header(std::uint64_t bytes) const;

 private:
  void check_size(std::uint64_t more, std::uint64_t packed) const;

  std::string path_;
  std::uint64_t package_size_ = 0;
  std::uint64_t packed_ = 0;
  std::uint64_t unpacked_ = 0;
  std::uint64_t entries_ = 0;
  std::uint64_t names_ = 0;
};

}  // namespace sizediff
