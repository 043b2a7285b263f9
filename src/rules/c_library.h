// The functions of the C library, and the other names under which libraries link them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rules/rule_file.h"

namespace sizediff {

class CLibrary {
 public:
  explicit CLibrary(const Rules& rules);

  bool has(std::string_view function) const { return functions_.contains(function); }

  // `_malloc_r` and others for `malloc`. Empty for a name that is not the library's.
  std::vector<std::string> other_names(std::string_view function) const;

 private:
  LibraryFunctions functions_;
  std::vector<std::string> spellings_;
};

}  // namespace sizediff
