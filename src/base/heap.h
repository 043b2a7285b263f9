// glibc keeps small blocks that were freed, though the large tables of a later stage cannot use
// them.
#pragma once

#include <cstdlib>
#include <mutex>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace sizediff {

inline void give_back_freed_memory() {
#ifdef __GLIBC__
  // Where another allocator is in use, the first call sets glibc's up, and takes no lock for that.
  static std::mutex lock;
  const std::lock_guard<std::mutex> guard(lock);
  malloc_trim(0);
#endif
}

}  // namespace sizediff
