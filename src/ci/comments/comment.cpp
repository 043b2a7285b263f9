#include "ci/comments/comment.h"

#include <filesystem>
#include <fstream>

#include "base/environment.h"
#include "base/prose.h"
#include "ci/comments/comment_body.h"
#include "ci/comments/github.h"
#include "ci/comments/post_error.h"
#include "ci/comments/sticky_comment.h"

namespace sizediff {
namespace {

// GitHub drops a step's whole summary if it is longer.
constexpr std::size_t kLongestSummary = 1 << 20;

std::string token_of(const Provider& provider) {
  std::string token = provider.token();
  token.erase(token.find_last_not_of(" \r\n") + 1);
  if (token.empty())
    fail_post("there is no token to post with. {}", provider.advice_without_token());
  if (printable(token) != token) fail_post("the token holds a line break or a control character.");
  return token;
}

std::string sentence_for(StickyComment::Outcome outcome, const std::string& place) {
  switch (outcome) {
    case StickyComment::Outcome::Created:
      return fmt::format("posted a comment on {}.", place);
    case StickyComment::Outcome::Updated:
      return fmt::format("updated the comment on {}.", place);
    case StickyComment::Outcome::UpToDate:
      return fmt::format("the comment on {} is up to date.", place);
    case StickyComment::Outcome::NotCreated:
      break;
  }
  return fmt::format("no change in size, so nothing was posted on {}.", place);
}

}  // namespace

std::string preview_comment(std::span<const Report> reports, const CommentOptions& options) {
  const bool known = !options.provider.empty() || gitlab().is_running_here();
  const Provider& provider = known ? choose_provider(options.provider) : github();
  return CommentBody(reports, options.key, options.report_url).within(provider.longest_body());
}

bool write_job_summary(std::span<const Report> reports, const CommentOptions& options) {
  const std::string path = environment({"GITHUB_STEP_SUMMARY"});
  if (path.empty()) return false;
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(path, absent);
  const std::size_t used = absent ? 0 : std::min<std::uintmax_t>(size, kLongestSummary - 2);
  const CommentBody body(reports, options.key, options.report_url);
  std::ofstream summary(path, std::ios::app | std::ios::binary);
  summary << body.within(kLongestSummary - 2 - used) << "\n\n" << std::flush;
  if (!summary) fail("cannot write the job summary {}.", path);
  return true;
}

void post_comment(std::span<const Report> reports, const CommentOptions& options,
                  const Notice& notice) {
  const bool has_summary = write_job_summary(reports, options);
  const Provider& provider = choose_provider(options.provider);
  Destination to = provider.completed(options.destination);
  if (to.request.number <= 0 && to.request.head.empty()) {
    if (has_summary)
      return notice("wrote the job summary; there is no pull request to comment on.");
    fail("there is no {} to comment on. {}", provider.request_noun(),
         provider.advice_without_request());
  }

  const std::string token = token_of(provider);
  RestClient client(to.api_url, provider.headers(token), token, options.patience, notice);
  if (to.request.number == 0) to.request.number = find_pull_request(client, to);
  if (to.request.number == 0) {
    return notice("no open pull request ends at this run's commit, so nothing was posted.");
  }
  const CommentBody body(reports, options.key, options.report_url);
  const auto outcome =
      StickyComment(client, provider, to, options.key).publish(body, is_worth_posting(reports));
  notice(sentence_for(outcome, fmt::format("{} {}", provider.request_noun(), to.request.number)));
}

}  // namespace sizediff
