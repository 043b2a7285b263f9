// Hashes that are the same on every machine, so that snapshots can store them.
#pragma once

#include <cstdint>
#include <string_view>

namespace sizediff {

std::uint64_t hash_text(std::string_view text);

// Folds `value` into `hash`; the order of the values matters.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ (hash >> 29)) * 0xbf58476d1ce4e5b9ULL + value + 0x9e3779b97f4a7c15ULL;
  hash = (hash ^ (hash >> 32)) * 0x94d049bb133111ebULL;
  return hash ^ (hash >> 31);
}

}  // namespace sizediff
