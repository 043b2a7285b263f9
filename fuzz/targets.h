// What the fuzzer feeds. A target may throw Error, which is a refusal; anything else is a fault.
#pragma once

#include <span>
#include <string_view>

namespace sizediff {

struct FuzzTarget {
  std::string_view name;
  void (*run)(std::string_view input);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace sizediff
