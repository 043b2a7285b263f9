// Just enough of ExecuTorch for a test to write one kernel, with bytes planted where it likes.
#pragma once

#include <string>
#include <vector>

#include "support/workspace.h"

namespace sizediff::test {

// Each installed compiler for speed and for size, as the start of a command.
std::vector<std::string> compilers_and_levels();

class SmallRuntime {
 public:
  // `kernels` is C++ in ExecuTorch's kernel namespace, after the declarations in small_runtime.cpp.
  // It defines KERNEL(add_out), and KERNEL(mul_out) unless an empty one will do.
  SmallRuntime(const std::string& compiler, const std::string& kernels);

  // The bytes of the rows that have these labels, given as DIM=LABEL.
  std::int64_t bytes(const std::vector<std::string>& labels) const;

 private:
  nlohmann::json rows_;
};

// What a row has besides its planted bytes: the calls, tests and alignment around them.
inline constexpr std::int64_t kSlack = 400;

inline bool is_about(std::int64_t bytes, std::int64_t planted) {
  return bytes >= planted && bytes < planted + kSlack;
}

}  // namespace sizediff::test
