// `sizediff comment`: reports as a comment on a pull request, and as GitHub's job summary.
#pragma once

#include <span>
#include <string>

#include "ci/comments/provider.h"
#include "ci/comments/rest_client.h"
#include "report/report.h"

namespace sizediff {

// What is empty here comes from the CI's environment.
struct CommentOptions {
  std::string provider;
  Destination destination;
  std::string key;
  std::string report_url;
  Patience patience;
};

// The comment as it would be posted.
std::string preview_comment(std::span<const Report> reports, const CommentOptions& options);

// Adds the reports to the job summary. False where the environment names none.
bool write_job_summary(std::span<const Report> reports, const CommentOptions& options);

// Writes the job summary, then posts or updates the comment, and tells `notice` what it did.
// Throws PostError where the comment cannot be posted, and Error where it is not known where to.
void post_comment(std::span<const Report> reports, const CommentOptions& options,
                  const Notice& notice);

}  // namespace sizediff
