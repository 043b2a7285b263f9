#include "code/memory/address_index.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

using namespace sizediff;

TEST_CASE("the address index finds what a binary search does, however the ranges are spread") {
  std::mt19937_64 random(3);
  for (int round = 0; round < 200; ++round) {
    std::vector<Address> starts(random() % 50);
    for (Address& start : starts) start = random() >> (random() % 64);
    std::sort(starts.begin(), starts.end());
    const AddressIndex index(starts);

    std::vector<Address> probes = {0, ~Address{0}, random()};
    for (const Address start : starts) probes.insert(probes.end(), {start - 1, start, start + 1});
    for (const Address probe : probes) {
      const auto above = std::upper_bound(starts.begin(), starts.end(), probe);
      REQUIRE(index.at_or_below(probe) == static_cast<Index>(above - starts.begin() - 1));
    }
  }
}
