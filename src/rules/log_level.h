// The error level of a log function that takes no level.
#pragma once

#include <cstdint>

namespace sizediff {

// `error_level: kernel`: applications print their results with it, and kernels their failures.
inline constexpr std::int64_t kErrorInKernel = -1;

}  // namespace sizediff
