// The failure to post a comment, which has an exit status of its own.
#pragma once

#include "base/fail.h"

namespace sizediff {

class PostError : public Error {
 public:
  using Error::Error;
};

template <typename... Args>
[[noreturn]] void fail_post(fmt::format_string<Args...> format, Args&&... args) {
  throw PostError(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace sizediff
