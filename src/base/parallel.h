// Work on all cores. Callers write each result to its own slot, so that no outcome depends on the
// number of threads or on their timing.
#pragma once

#include <cstddef>
#include <functional>

namespace sizediff {

// The most threads that work at once in this process; 0, the default, is one per core.
void set_job_count(unsigned jobs);
unsigned job_count();

// Calls `work(item, worker)` for each item below `count`. `worker` is below job_count() and no two
// calls have the same one at once, so it can choose scratch space. Calls may nest: a loop takes
// only the threads that are free. If items throw, the exception of the lowest one is rethrown.
void parallel_for(std::size_t count, const std::function<void(std::size_t, unsigned)>& work);

}  // namespace sizediff
