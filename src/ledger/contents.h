// An entity's bytes without the addresses in them, and the hashes by which it is known again in
// another build.
#pragma once

#include <string>
#include <vector>

#include "attribute/program.h"

namespace sizediff {

// Empty where the bytes are not at hand, or are code that was not traced. The view can point into
// `buffer`.
std::string_view steady_bytes(const Program& program, Index entity, std::string& buffer);

// Of the steady bytes; 0 where there are none.
std::uint64_t content_hash(const Program& program, Index entity);

struct Fingerprints {
  // For each entity, as in Owner.
  std::vector<std::uint64_t> keys;
  std::vector<std::uint64_t> entities;
  // For each part, as in Piece.
  std::vector<std::uint64_t> parts;
};

Fingerprints take_fingerprints(const Program& program);

}  // namespace sizediff
