// Comments on a merge request are its notes.
#include "base/environment.h"
#include "base/fail.h"
#include "ci/comments/http.h"
#include "ci/comments/provider.h"

namespace sizediff {
namespace {

class GitLab : public Provider {
  std::string_view name() const override { return "gitlab"; }
  std::string_view request_noun() const override { return "merge request"; }
  std::size_t longest_body() const override { return 1'000'000; }

  bool is_running_here() const override {
    return !environment({"GITLAB_CI", "CI_API_V4_URL"}).empty();
  }

  Destination completed(Destination to) const override {
    if (to.api_url.empty()) to.api_url = environment({"CI_API_V4_URL"});
    if (to.api_url.empty()) to.api_url = "https://gitlab.com/api/v4";
    // A fork's pipeline runs in the fork, and its merge request is in the project that it targets.
    if (to.repository.empty()) {
      to.repository = environment({"CI_MERGE_REQUEST_PROJECT_ID", "CI_PROJECT_ID"});
    }
    if (to.repository.empty()) fail("give the project's id or path, with --repo or CI_PROJECT_ID.");
    if (to.request.number == 0) {
      to.request.number = leading_number(environment({"CI_MERGE_REQUEST_IID"}));
    }
    return to;
  }

  std::string token() const override { return environment({"GITLAB_TOKEN"}); }

  std::vector<std::string> headers(const std::string& token) const override {
    return {"PRIVATE-TOKEN: " + token, "Accept: application/json"};
  }

  std::string comments_path(const Destination& to) const override {
    return fmt::format("/projects/{}/merge_requests/{}/notes", url_escaped(to.repository),
                       to.request.number);
  }
  std::string comment_path(const Destination& to, std::int64_t id) const override {
    return fmt::format("{}/{}", comments_path(to), id);
  }
  std::string update_method() const override { return "PUT"; }

  std::string_view advice_without_request() const override {
    return "Run in a merge request pipeline, which sets CI_MERGE_REQUEST_IID, or give the number "
           "with --pr.";
  }
  std::string_view advice_without_token() const override {
    return "Set GITLAB_TOKEN to an access token with the scope `api`; CI_JOB_TOKEN cannot write "
           "notes.";
  }
  std::string_view advice_when_forbidden() const override {
    return "The token is read-only. GITLAB_TOKEN must be an access token with the scope `api` and "
           "the role Reporter or above.";
  }
};

}  // namespace

const Provider& gitlab() {
  static const GitLab kProvider;
  return kProvider;
}

}  // namespace sizediff
