// What the analysis needs to know of a runtime in order to read its machine code.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sizediff {

// Switch recovery follows the enum values below this.
inline constexpr unsigned kDtypeValueLimit = 60;

// The error level of a log function that takes none: applications print their results with it, and
// kernels their failures.
inline constexpr std::int64_t kErrorInKernel = -1;

struct DtypeEnum {
  // Without its namespace; empty where the rules do not say.
  std::string type_name;
  // Labels by the enum's value; empty where a value has none. No longer than kDtypeValueLimit.
  std::vector<std::string> names;
  // The size of the enum in bytes, of which there can be several: -fshort-enums changes it.
  std::vector<unsigned> sizes;
  // Where a tensor keeps it, in bytes from its start; negative where the rules do not say.
  std::int32_t offset = -1;
  // Dtypes whose case may be no more than a jump into another's: float16 to float32.
  std::map<std::string, std::string> computed_as;

  // Whether a value of this many bytes can be of it; 0 stands for an unknown size.
  bool fits(unsigned size) const {
    return !names.empty() &&
           (size == 0 || std::find(sizes.begin(), sizes.end(), size) != sizes.end());
  }
};

struct Runtime {
  std::string name;
  DtypeEnum dtypes;
  // Values that a kernel stores in its context to report a failure.
  std::vector<std::int64_t> error_codes;
  // Parts of strings that only error paths refer to.
  std::vector<std::string> error_messages;
  // Those among them that a dtype switch's default case refers to.
  std::vector<std::string> unhandled_dtype_messages;
  // Those that a case refers to whose dtype is not selected.
  std::vector<std::string> unselected_dtype_messages;
};

// Adds what a further file says of it. Where both name an enum's value or place it in a tensor,
// `runtime` wins.
void extend(Runtime& runtime, const Runtime& more);

}  // namespace sizediff
