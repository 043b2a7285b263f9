// Runs the script of the GitLab template in shallow clones, with the variables that a pipeline
// gives.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "fake_service.h"
#include "history.h"
#include "support/locations.h"
#include "support/text.h"

namespace sizediff::test {
namespace {

using Json = nlohmann::json;

constexpr const char* kJobName = "size: [arm]";
constexpr const char* kConfiguration = "size: {variables: {SIZEDIFF_BUILD: app.elf}}\n";

std::string unescaped(std::string text) {
  for (std::size_t at = 0; (at = text.find('%', at)) != std::string::npos; ++at) {
    text.replace(at, 3, 1, static_cast<char>(std::stoi(text.substr(at + 1, 2), nullptr, 16)));
  }
  return text;
}

class Project {
 public:
  struct Job {
    std::string ref;
    std::string commit;
    std::string status;
  };

  Project() {
    folder.must_run(
        fmt::format("sed '1,/^    - |$/d; s/^      //' {} >job.sh && mkdir bin kept && ln -s "
                    "\"$(type -P true)\" bin/sleep",
                    source_path("integrations/gitlab/sizediff.yml")));
    service.routes["/projects/42/jobs/*"] = [this](const Request& request) {
      return artifact(request);
    };
    service.routes["/projects/42/repository/commits/*"] = [this](const Request& request) {
      return statuses(request);
    };
  }

  void push(const std::string& branch = "main") {
    const Outcome outcome = run_job(branch, history.git("rev-parse " + branch),
                                    "CI_MERGE_REQUEST_IID= CI_COMMIT_BRANCH=" + branch);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  }

  // The pipelines of merge request 7, from the branch `change`.
  Outcome detached(const std::string& target = "main") {
    return run_job("refs/merge-requests/7/head", history.git("rev-parse change"),
                   of_request(target, "detached"));
  }

  Outcome merged(const std::string& type = "merged_result", const std::string& ahead = "main",
                 bool squash = false) {
    return run_job(
        "refs/merge-requests/7/merge", history.merge("merged", ahead, "change", squash),
        fmt::format(
            "{} CI_MERGE_REQUEST_SOURCE_BRANCH_SHA={} CI_MERGE_REQUEST_TARGET_BRANCH_SHA={}",
            of_request("main", type), history.git("rev-parse change"),
            history.git("rev-parse " + ahead)));
  }

  // The runner uses bash with pipefail where the image has it.
  Outcome run_job(const std::string& ref, const std::string& commit,
                  const std::string& of_pipeline) {
    history.build(folder, commit);
    Outcome outcome = folder.run(fmt::format(
        "{0} PATH=\"$PWD/bin:$PATH\" CI_JOB_NAME='{1}' CI_JOB_URL=https://example.org/job "
        "CI_JOB_ID={2} "
        "CI_JOB_TOKEN={3} CI_DEFAULT_BRANCH=main CI_COMMIT_SHA={4} SIZEDIFF_BUILD=app.elf "
        "SIZEDIFF_MAX_GROWTH=1KiB {5} {6} {7} job.sh; status=$?; cp -r sizediff-report kept/{2}; "
        "exit $status",
        service.environment(), kJobName, jobs.size(), FakeService::kJobToken, commit, of_pipeline,
        variables, jobs.size() % 2 == 0 ? "sh" : "bash -o pipefail"));
    jobs.push_back({ref, commit, outcome.status == 0 ? "success" : "failed"});
    return outcome;
  }

  History history;
  Workspace folder;
  // A job's id is its place here. Its artifacts are in kept/ID.
  std::vector<Job> jobs;
  std::string variables;
  LoopbackServer storage{[this](const Request& request) {
    return Reply{200, folder.read(request.path.substr(1))};
  }};
  FakeService service{FakeService::Kind::GitLab};

 private:
  std::string of_request(const std::string& target, const std::string& type) const {
    return fmt::format(
        "CI_MERGE_REQUEST_PROJECT_ID=42 CI_MERGE_REQUEST_TARGET_BRANCH_NAME={} "
        "CI_MERGE_REQUEST_EVENT_TYPE={} "
        "CI_MERGE_REQUEST_DIFF_BASE_SHA={}",
        target, type, history.git("merge-base change " + target));
  }

  // jobs/ID/artifacts/PATH, or jobs/artifacts/REF/raw/PATH of the latest successful pipeline.
  Reply artifact(Request request) const {
    const std::string path = unescaped(request.path);
    const std::string file = path.substr(path.rfind('/'));
    for (std::size_t id = jobs.size(); id-- > 0;) {
      const bool is_latest =
          jobs[id].status == "success" && unescaped(request.query["job"]) == kJobName &&
          path.ends_with("/jobs/artifacts/" + jobs[id].ref + "/raw/sizediff-report" + file);
      if (!is_latest &&
          !path.ends_with(fmt::format("/jobs/{}/artifacts/sizediff-report{}", id, file)))
        continue;
      const std::string kept = fmt::format("kept/{}{}", id, file);
      if (!std::filesystem::exists(folder.path(kept))) break;
      return {302, "", {{"Location", storage.url() + "/" + kept}}};
    }
    return {404, "{}"};
  }

  // A job that is running has ended by the next look.
  Reply statuses(Request request) {
    Json list = Json::array();
    for (std::size_t id = 0; id < jobs.size(); ++id) {
      Job& job = jobs[id];
      if (!request.path.ends_with(job.commit + "/statuses") ||
          unescaped(request.query["name"]) != kJobName)
        continue;
      list.push_back(
          {{"id", id}, {"status", job.status}, {"author", {{"id", 0}, {"name", "someone"}}}});
      if (job.status == "running") job.status = "success";
    }
    return {200, list.dump()};
  }
};

bool can_run_job() { return has_program("curl") && has_program("git"); }

std::string each_token() {
  std::string variables;
  SUBCASE("with an access token") {}
  SUBCASE("with the job's token alone") { variables = "GITLAB_TOKEN="; }
  return variables;
}

TEST_CASE("only the merge request that brings the GitLab job in passes without a baseline") {
  if (!can_run_job()) return;
  Project project;
  project.variables = each_token();
  project.history.add_file("change", ".gitlab-ci.yml", kConfiguration);
  project.history.commit("change", 5000);
  check_outcome(project.detached(), 0, "No baseline yet");

  project.history.git("branch -f main change");
  project.push();
  project.history.commit("change", 2000);
  project.folder.must_run("rm -r kept/1");
  check_outcome(project.detached(), 2, "run a pipeline on main");
  project.variables += " CI_MERGE_REQUEST_LABELS=size-accepted";
  check_outcome(project.detached(), 0, "growth is accepted");
}

TEST_CASE("the GitLab job fails where its token is refused, or is shown nothing") {
  if (!can_run_job()) return;
  Project project;
  project.push();
  project.history.commit("change", 8);
  project.variables = "GITLAB_TOKEN=expired";
  check_outcome(project.detached(), 2, "status 401");
  project.variables = "";
  project.service.routes.clear();
  check_outcome(project.detached(), 2, "Growth cannot be checked");
}

TEST_CASE("a merge request answers for its own bytes, however the target has moved on") {
  if (!can_run_job()) return;
  Project project;
  project.variables = each_token();
  project.push();
  project.history.commit("change", 2048);
  project.history.commit("main", 4000, "Grow\n\nSize-Accepted: another's reason");
  project.push();
  check_outcome(project.detached(), 1, "grew by 2,048 bytes");
  check_outcome(project.merged(), 1, "grew by 2,048 bytes");

  project.history.merge("change", "change", "main");
  project.history.commit("change", -2016);
  project.history.commit("main", -3000);
  project.push();
  check_outcome(project.detached(), 0, "grew by 32 bytes");
  check_outcome(project.merged(), 0, "grew by 32 bytes");
  project.folder.must_run(
      "test -s sizediff-report/report.html && test ! -e sizediff-report/base.snapshot");
  if (project.variables.empty())
    CHECK(has(project.service.comments.at(0).body, "grew by 32 bytes"));
  for (const Request& request : project.storage.requests()) {
    CHECK_FALSE(
        (request.headers.contains("private-token") || request.headers.contains("job-token")));
  }
}

TEST_CASE("a target without a snapshot gives way to its nearest ancestor") {
  if (!can_run_job()) return;
  Project project;
  project.variables = each_token();
  project.push();
  const std::string nearest = project.history.commit("main", 3000);
  project.push();
  project.history.commit("release/1", 400);
  project.history.git("branch change release/1");
  project.history.commit("change", 1600);
  project.history.commit("main", 2000);
  project.push();
  const Outcome outcome = project.detached("release/1");
  check_outcome(outcome, 1, "grew by 2,000 bytes");
  CHECK(has(outcome.out, "its ancestor " + nearest));
  project.push("release/1");
  check_outcome(project.detached("release/1"), 1, "grew by 1,600 bytes");
}

TEST_CASE("a snapshot that came with no list of commits serves wherever its commit can be told") {
  if (!can_run_job()) return;
  Project project;
  project.history.commit("change", 2048);
  project.push();
  project.folder.must_run("rm kept/*/baselines");
  project.variables = "GITLAB_TOKEN=";
  check_outcome(project.detached(), 1, "grew by 2,048 bytes");

  project.history.commit("main", 4000);
  project.push();
  project.folder.must_run("rm kept/*/baselines");
  check_outcome(project.detached(), 2, "set GITLAB_TOKEN");
  project.variables = "";
  check_outcome(project.detached(), 1, "grew by 2,048 bytes");
}

TEST_CASE("a car of a merge train is compared with the car ahead, whose trailer is not its own") {
  if (!can_run_job()) return;
  Project project;
  project.push();
  project.history.commit("change", 4000, "Grow\n\nSize-Accepted: the first one's reason");
  check_outcome(project.merged("merge_train"), 0, "the first one's reason");
  const std::string ahead = project.jobs.back().commit;
  project.jobs.back().status = "running";

  project.history.git("branch ahead " + ahead + " && git branch -f change main");
  project.history.commit("change", 2048);
  const Outcome outcome = project.merged("merge_train", ahead);
  check_outcome(outcome, 1, "grew by 2,048 bytes");
  CHECK(has(outcome.out, "Waiting for the job on " + ahead));
  project.history.commit("change", 0, "Grow\n\nSize-Accepted: its own reason");
  check_outcome(project.merged("merge_train", ahead, true), 0, "its own reason");
}

TEST_CASE("the GitLab job accepts growth for a label, or a trailer below the clone's depth") {
  if (!can_run_job()) return;
  Project project;
  project.push();
  project.history.commit("change", 2048);
  project.variables = "CI_MERGE_REQUEST_LABELS=bug,size-accepted-not";
  CHECK(project.detached().status == 1);
  project.variables = "CI_MERGE_REQUEST_LABELS=bug,size-accepted";
  CHECK(project.detached().status == 0);
  project.variables = "";
  project.history.commit("change", 0, "Grow\n\nSize-Accepted: new model");
  project.history.commit("change", 0);
  check_outcome(project.detached(), 0, "new model");
  check_outcome(project.merged(), 0, "new model");
  project.variables =
      "SIZEDIFF_ACCEPT_LABEL= SIZEDIFF_ACCEPT_TRAILER= CI_MERGE_REQUEST_LABELS=size-accepted";
  CHECK(project.detached().status == 1);
}

TEST_CASE("the GitLab job keeps a snapshot of its own commit alone, with its options' regions") {
  if (!can_run_job()) return;
  Project project;
  // Away from its map, which has regions of its own.
  project.folder.must_run("mkdir alone && ln -s ../app.elf alone");
  project.variables =
      "SIZEDIFF_BUILD=alone/app.elf SIZEDIFF_OPTIONS='--top 5 --region ROM=0x10000:8K'";
  project.push();
  CHECK(has(project.folder.report("show kept/0/base.snapshot")["build"]["regions"].dump(), "ROM"));

  project.variables = "CI_COMMIT_SHA=" + project.history.commit("change", 8);
  project.push();
  project.folder.must_run("test ! -e kept/1/base.snapshot");
}

// A job's variables win over those at the top of a file, even where they are empty.
TEST_CASE("the GitLab template sets no variables") {
  CHECK_FALSE(has(Workspace().read(source_path("integrations/gitlab/sizediff.yml")), "variables:"));
}

}  // namespace
}  // namespace sizediff::test
