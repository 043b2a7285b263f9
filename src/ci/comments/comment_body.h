// The text of a comment, rendered from the data of reports that may be hostile.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/report.h"

namespace sizediff {

// The hidden first line by which a later run knows the comment that has this key.
std::string comment_marker(std::string_view key);

// The targets of a matrix are often built at one path. Each such build gets its report's file, one
// of `files`, after its name.
void tell_targets_apart(std::span<Report> reports, std::span<const std::string> files);

// Whether any report has a change in size, a limit that is not met, or no baseline.
bool is_worth_posting(std::span<const Report> reports);

class CommentBody {
 public:
  // `report_url`, if not empty, is where the whole report is. Throws Error if it is no plain URL.
  CommentBody(std::span<const Report> reports, std::string_view key, const std::string& report_url);

  // At most `limit` bytes. Whole sections go to make it fit, those that matter least first.
  std::string within(std::size_t limit) const;

 private:
  struct Section {
    std::string text;
    // Sections of a lower rank are kept longer.
    std::size_t rank = 0;
  };

  void add_overview(std::span<const Report> reports);
  void add_report(const Report& report, bool is_one_of_several);

  std::string marker_;
  std::vector<Section> sections_;
  std::string footer_;
};

}  // namespace sizediff
