#include "base/parallel.h"

#include <doctest/doctest.h>

#include <atomic>
#include <stdexcept>
#include <string>
#include <vector>

using namespace sizediff;

TEST_CASE("nested loops do each item once, and no two share a worker at the same time") {
  set_job_count(4);
  std::vector<std::atomic<int>> done(3000);
  std::atomic<int> clashes = 0;
  parallel_for(3, [&](std::size_t outer, unsigned) {
    std::vector<std::atomic<bool>> busy(job_count());
    parallel_for(1000, [&](std::size_t inner, unsigned worker) {
      clashes += busy.at(worker).exchange(true) ? 1 : 0;
      ++done[outer * 1000 + inner];
      busy[worker] = false;
    });
  });
  set_job_count(0);
  CHECK(clashes == 0);
  for (const std::atomic<int>& count : done) REQUIRE(count == 1);
}

TEST_CASE("of several failures the first item's is reported") {
  const auto fail_from_40 = [](std::size_t item, unsigned) {
    if (item >= 40) throw std::runtime_error(std::to_string(item));
  };
  for (int round = 0; round < 20; ++round) CHECK_THROWS_WITH(parallel_for(500, fail_from_40), "40");
}
