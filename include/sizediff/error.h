// The exception that sizediff throws for bad input or bad usage.
#pragma once

#include <stdexcept>

namespace sizediff {

// what() is a message for the user: it names the file, the cause and, where there is one, the way
// out.
class __attribute__((visibility("default"))) Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace sizediff
