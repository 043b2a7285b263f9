// Comments on a pull request are those of the issue with its number.
#include "ci/comments/github.h"

#include "base/environment.h"
#include "base/input_file.h"
#include "ci/comments/post_error.h"

namespace sizediff {
namespace {

std::string repository_path(const Destination& to) {
  const std::size_t slash = to.repository.find('/');
  return fmt::format("/repos/{}/{}", url_escaped(to.repository.substr(0, slash)),
                     url_escaped(to.repository.substr(slash + 1)));
}

PullRequest request_of_workflow() {
  const std::string event_path = environment({"GITHUB_EVENT_PATH"});
  PullRequest request;
  if (!event_path.empty()) {
    request = parse_github_event(std::string(InputFile::open(event_path).text()));
  }
  constexpr std::string_view kPrefix = "refs/pull/";
  const std::string ref = environment({"GITHUB_REF"});
  if (request.number == 0 && ref.starts_with(kPrefix)) {
    request.number = leading_number(ref.substr(kPrefix.size()));
  }
  return request;
}

class GitHub : public Provider {
  std::string_view name() const override { return "github"; }
  std::string_view request_noun() const override { return "pull request"; }
  std::size_t longest_body() const override { return 65'535; }

  bool is_running_here() const override {
    return !environment({"GITHUB_ACTIONS", "GITHUB_REPOSITORY"}).empty();
  }

  Destination completed(Destination to) const override {
    if (to.api_url.empty()) to.api_url = environment({"GITHUB_API_URL"});
    if (to.api_url.empty()) to.api_url = "https://api.github.com";
    if (to.repository.empty()) to.repository = environment({"GITHUB_REPOSITORY"});
    if (to.repository.find('/') == std::string::npos) {
      fail("name the repository as OWNER/NAME, with --repo or GITHUB_REPOSITORY.");
    }
    if (to.request.number == 0) to.request = request_of_workflow();
    return to;
  }

  std::string token() const override { return environment({"GITHUB_TOKEN", "GH_TOKEN"}); }

  std::vector<std::string> headers(const std::string& token) const override {
    return {"Authorization: Bearer " + token, "Accept: application/vnd.github+json"};
  }

  std::string comments_path(const Destination& to) const override {
    return fmt::format("{}/issues/{}/comments", repository_path(to), to.request.number);
  }
  std::string comment_path(const Destination& to, std::int64_t id) const override {
    return fmt::format("{}/issues/comments/{}", repository_path(to), id);
  }
  std::string update_method() const override { return "PATCH"; }

  std::string_view advice_without_request() const override {
    return "Run on a pull_request or workflow_run event, or give the number with --pr.";
  }
  std::string_view advice_without_token() const override {
    return "Set GITHUB_TOKEN; in a workflow, to ${{ github.token }}.";
  }
  std::string_view advice_when_forbidden() const override {
    return "The token is read-only. Give the job `permissions: pull-requests: write`. A pull "
           "request from a fork never gets that permission: post its report from a second "
           "workflow, on workflow_run, as docs/ci.md shows.";
  }
};

}  // namespace

const Provider& github() {
  static const GitHub kProvider;
  return kProvider;
}

std::int64_t find_pull_request(RestClient& client, const Destination& to) {
  std::int64_t number = 0;
  const std::string path = fmt::format("{}/pulls?state=open&head={}&per_page=100",
                                       repository_path(to), url_escaped(to.request.head));
  const HttpResponse last = client.get_pages(path, [&](const std::string& page) {
    for (const PullRequest& request : parse_pull_requests(page)) {
      if (number == 0 && request.head_commit == to.request.head_commit) number = request.number;
    }
  });
  if (!is_success(last)) {
    fail_post("cannot list the pull requests of {}: {}.", to.repository, client.describe(last));
  }
  return number;
}

}  // namespace sizediff
