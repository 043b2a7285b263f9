// What the text and Markdown say of a package's files.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/report.h"

namespace sizediff {

// A file, the smaller files of a folder, or what is left over.
struct FileLine {
  std::string label;
  // "new", "renamed", "not read".
  std::string note;
  bool is_rest = false;
  // In the report's measure, and in the one that is shown beside it.
  std::int64_t old_size = 0;
  std::int64_t new_size = 0;
  std::int64_t old_beside = 0;
  std::int64_t new_beside = 0;
};

// `download`, or `file` where that is the report's; nothing where the builds lack it.
std::optional<Measure> measure_beside(const Report& report);

// "4 of 12 files changed", "12 files".
std::string files_headline(const Report& report);

// They sum to the whole. `most` is of those that are not the rest; 0 is no limit.
std::vector<FileLine> file_lines(const Report& report, std::size_t most);

// A sentence on figures that add up what no one device loads; empty where they do not.
std::string targets_note(const Report& report, Measure measure);

// Why one binary changed, and with it the others that are like it.
struct Reason {
  std::string label;
  const std::vector<Finding>* findings = nullptr;
  // "The same goes for x86/libx.so (+3,900)."; empty where there are none.
  std::string others;
};

// The largest first.
std::vector<Reason> reasons_of(const Report& report);

// Whether the report's rows say no more than its files.
bool is_by_file(const Report& report);

}  // namespace sizediff
