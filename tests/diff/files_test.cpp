#include "diff/files.h"

#include <doctest/doctest.h>

#include <map>
#include <random>
#include <set>

namespace sizediff::test {
namespace {

using Renames = std::map<std::string, std::string>;

PackageMember plain(std::string path, std::uint64_t hash) {
  return {.path = std::move(path), .size = 10, .hash = hash};
}

PackageMember binary(std::string path, std::string architecture = "AArch64",
                     std::vector<std::uint64_t> names = {}) {
  static std::uint64_t hash = 1000;
  return {.path = std::move(path),
          .size = 10,
          .hash = ++hash,
          .kind = MemberKind::Binary,
          .architecture = std::move(architecture),
          .name_sample = std::move(names)};
}

Renames paired(const std::vector<PackageMember>& before, const std::vector<PackageMember>& after) {
  Renames renames;
  for (const auto [old_member, new_member] : pair_files({"", before}, {"", after})) {
    if (old_member == kNoIndex || new_member == kNoIndex) continue;
    renames[before[old_member].path] = after[new_member].path;
  }
  return renames;
}

TEST_CASE("files pair up across version numbers, hashes and folders") {
  CHECK(paired({plain("x-1.0.dist-info/RECORD", 1), binary("x.libs/libgomp-a34b3233.so.1.0.0"),
                binary("x/c.cpython-311-linux.so"), binary("ios/X.framework/X"),
                plain("model-v1.bin", 2)},
               {plain("x-1.12.dist-info/RECORD", 3), binary("x.libs/libgomp-e985bcbb.so.1"),
                binary("x/c.cpython-312-linux.so"), binary("vendor/ios/X.framework/X"),
                plain("model-v2.bin", 4)})
            .size() == 5);
}

TEST_CASE("a build's number gives way to a release's") {
  CHECK(paired({binary("libx.cuda.b7836.so"), binary("liby.so")},
               {binary("libx.cuda.v0.4.0.so"), binary("libz.so")}) ==
        Renames{{"libx.cuda.b7836.so", "libx.cuda.v0.4.0.so"}});
}

TEST_CASE("a binary is not taken for its build for another processor") {
  CHECK(paired({binary("v3/x64/a.so", "x86-64"), binary("v3/x86/a.so", "x86")},
               {binary("v6/x86/a.so", "x86"), binary("v6/arm64/a.so")}) ==
        Renames{{"v3/x86/a.so", "v6/x86/a.so"}});
}

TEST_CASE("the slices of one file pair up by their architecture") {
  const std::vector pairs =
      pair_files({"", {binary("fat", "x86-64"), binary("fat")}}, {"", {binary("fat")}});
  REQUIRE(pairs.size() == 2);
  CHECK(pairs[0].old_member == 1);
}

TEST_CASE("a common name alone pairs no plain files, but their contents do") {
  const PackageMember stays = plain("index.js", 1);
  CHECK(paired({stays, plain("a/index.js", 2), plain("old name", 5)},
               {stays, plain("b/index.js", 3), plain("new name", 5)}) ==
        Renames{{"index.js", "index.js"}, {"old name", "new name"}});
}

TEST_CASE("binaries with other names and contents pair up if most of their symbols agree") {
  CHECK(paired({binary("a.so", "x86", {1, 2, 3}), binary("b.so", "x86", {7, 8, 9})},
               {binary("c.so", "x86", {1, 2, 3, 4}), binary("d.so", "x86", {9, 10, 11})}) ==
        Renames{{"a.so", "c.so"}});
}

TEST_CASE("every file is in exactly one pair") {
  std::mt19937 random(1);
  const auto any_package = [&] {
    Package package;
    for (unsigned left = random() % 12; left > 0; --left) {
      std::string path;
      for (unsigned length = 1 + random() % 5; length > 0; --length) path += "ab1/.-"[random() % 6];
      package.members.push_back(random() % 2 == 0 ? plain(path, random() % 4)
                                                  : binary(path, "x86", {random() % 3}));
    }
    return package;
  };
  for (int round = 0; round < 300; ++round) {
    const Package before = any_package();
    const Package after = any_package();
    std::multiset<Index> olds;
    std::multiset<Index> news;
    for (const auto [old_member, new_member] : pair_files(before, after)) {
      olds.insert(old_member);
      news.insert(new_member);
    }
    for (Index i = 0; i < before.members.size(); ++i) REQUIRE(olds.count(i) == 1);
    for (Index i = 0; i < after.members.size(); ++i) REQUIRE(news.count(i) == 1);
  }
}

}  // namespace
}  // namespace sizediff::test
