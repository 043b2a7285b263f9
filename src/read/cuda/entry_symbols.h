// The symbols of one unpacked entry of a fatbin, and their bytes.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/vocabulary.h"

namespace sizediff {

struct EntrySymbol {
  // It points into the entry.
  std::string_view name;
  bool is_kernel = false;
  std::uint64_t code = 0;
  std::uint64_t data = 0;
  // What names and describes it.
  std::uint64_t metadata = 0;
};

// No byte counts twice. Both throw Damage.
std::vector<EntrySymbol> read_cubin(Bytes cubin);
std::vector<EntrySymbol> read_ptx(std::string_view ptx);

// Each name once, in the order in which they came.
class EntrySymbols {
 public:
  std::vector<EntrySymbol> all;

  Index add(std::string_view name) {
    const auto [known, is_new] = numbers_.try_emplace(name, static_cast<Index>(all.size()));
    if (is_new) all.push_back({name});
    return known->second;
  }
  // kNoIndex where there is none.
  Index find(std::string_view name) const {
    const auto known = numbers_.find(name);
    return known != numbers_.end() ? known->second : kNoIndex;
  }

 private:
  std::unordered_map<std::string_view, Index> numbers_;
};

}  // namespace sizediff
