// Two releases of a small Android library, as the folders `old` and `new`, and ways to pack them.
#pragma once

#include <cstdint>
#include <string>

#include "support/workspace.h"

namespace sizediff::test {

inline constexpr std::int64_t kTableSize = 20'000;

// In `new`, jni/ABI/libcore.so has gained `lookup_table` and assets/model.bin 3,000 bytes;
// assets/added.txt has 500 bytes. libsame.so is the same in both, and imports `outside`.
class SmallApp : public Workspace {
 public:
  SmallApp();

  static bool is_possible() { return has_program("clang") && has_program("ld.lld"); }

  // `abi` is the name of Android's folder.
  void link(const std::string& abi, const std::string& source, const std::string& output,
            const std::string& flags = "") const;

  // By the extension of `package`: a tar file with its compression, or else a zip file.
  void pack(const std::string& folder, const std::string& package) const;
};

// The first of `items` whose `key` is `value`. The test fails where there is none.
nlohmann::json entry(const nlohmann::json& items, const std::string& key, const std::string& value);

std::int64_t sum_of(const nlohmann::json& items, const std::string& key);

}  // namespace sizediff::test
