// A repository on GitHub that uses the action: its history, the API's view of that, and its
// artifacts.
#pragma once

#include "action_runner.h"
#include "fake_service.h"
#include "history.h"

namespace sizediff::test {

class FakeGitHub {
 public:
  using Json = nlohmann::json;

  static constexpr const char* kWorkflow = ".github/workflows/size.yml";

  FakeGitHub();

  // A run for `commit`, on the build of `checkout` if that is given.
  Outcome run(const std::string& event_name, const Json& event, const std::string& branch,
              const std::string& commit, const std::string& checkout = "");
  // The run after a push to the branch, which must pass.
  void push(const std::string& branch = "main");
  // Pull request 7, from the branch `change`. Its base.sha is where that branch started.
  Json request_event(const std::string& target = "main");
  Outcome pull_request(const std::string& target = "main");
  // The entry of pull request 7, on top of `ahead`.
  Outcome merge_group(const std::string& ahead, bool squash = false);

  // The last comment that was posted.
  const std::string& comment() const;

  History history;
  Workspace folder;
  // Oldest first. The file of the artifact with the id N is N.zip in `folder`.
  Json artifacts = Json::array();
  Json labels = Json::array();
  // Of the last run, and before it the inputs of the next.
  Variables context;
  Variables inputs;
  Variables job_variables;
  LoopbackServer storage;
  FakeService service{FakeService::Kind::GitHub};

 private:
  void serve_history();
  void serve_artifacts();
  void keep_artifact(Variables with, const std::string& branch, const std::string& commit);

  std::string target_ = "main";
};

}  // namespace sizediff::test
