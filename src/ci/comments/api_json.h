// What GitHub and GitLab send and take. A JSON value that is absent, or of another type than
// expected, reads as empty or 0.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sizediff {

struct PostedComment {
  std::int64_t id = 0;
  std::string body;
  std::string author;
  // GitHub's "User" or "Bot".
  std::string author_type;
};

// A pull request, or as much of one as is known.
struct PullRequest {
  std::int64_t number = 0;
  // OWNER:BRANCH.
  std::string head;
  std::string head_commit;
};

// Nothing where the text is no list. GitLab's notes about events are left out.
std::optional<std::vector<PostedComment>> parse_comments(const std::string& text);
std::vector<PullRequest> parse_pull_requests(const std::string& text);

// The name of the account that GET /user describes.
std::string parse_account(const std::string& text);

// The pull request that a GitHub workflow runs for. A workflow_run event gives its head and not
// its number.
PullRequest parse_github_event(const std::string& text);

// The target of `<...>; rel="next"` in a Link header, or empty.
std::string next_link(const std::string& links);

// What the body of a failed request says, be it JSON or plain text.
std::string error_message(const std::string& text);

// The request that creates or updates a comment.
std::string comment_json(const std::string& body);

}  // namespace sizediff
