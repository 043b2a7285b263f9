// Two builds that went through their functions in step would work on each one that they share at
// the same time, and neither could take the other's result.
#pragma once

#include <atomic>

namespace sizediff {

class Turns {
 public:
  // True for every second caller, which starts in the middle.
  bool is_second() { return taken_++ % 2 == 1; }

 private:
  std::atomic<unsigned> taken_ = 0;
};

}  // namespace sizediff
