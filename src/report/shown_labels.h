// What the tables of the text and of Markdown show in place of labels that say too little or too
// much.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"

namespace sizediff {

// What stands for `row` if it has no label at all: a row for each of its sections. Else nothing.
std::vector<Row> by_section(const Row& row, const Report& report);

// The paths of a report's archives and objects, each cut down to what tells it from the others:
// "libc.a", or "nofp/libc.a" beside "hard/libc.a".
class ShortPaths {
 public:
  explicit ShortPaths(const Report& report);
  explicit ShortPaths(std::span<const std::string_view> all);

  // Any other label stays as it is.
  std::string_view operator()(std::string_view label) const;

 private:
  std::map<std::string_view, std::string> short_paths_;
};

}  // namespace sizediff
