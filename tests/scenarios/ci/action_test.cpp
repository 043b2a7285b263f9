#include <doctest/doctest.h>
#include <fmt/format.h>

#include "fake_github.h"
#include "support/text.h"

namespace sizediff::test {
namespace {

using Json = nlohmann::json;

constexpr const char* kUsesAction = "steps: [{uses: org/sizediff@main}]\n";

TEST_CASE("only the pull request that brings the action in passes without a baseline") {
  if (!can_run_action()) return;
  FakeGitHub github;
  SUBCASE("in a new workflow") {}
  SUBCASE("in an old one") {
    github.history.add_file("main", FakeGitHub::kWorkflow, "steps: []\n");
  }
  github.history.add_file("change", FakeGitHub::kWorkflow, kUsesAction);
  github.history.commit("change", 5000);
  check_outcome(github.pull_request(), 0, "::notice title=sizediff::No baseline yet");
  CHECK(has(github.comment(), "no baseline"));

  github.history.merge("main", "main", "change");
  github.history.commit("change", 2000);
  check_outcome(github.pull_request(), 1, "run this workflow on main");
}

TEST_CASE("a baseline that has expired, is a fork's or cannot be looked for fails the job") {
  if (!can_run_action()) return;
  FakeGitHub github;
  github.history.add_file("main", FakeGitHub::kWorkflow, kUsesAction);
  github.push();
  github.history.commit("change", 8);
  github.service.faults = {{"GET", {403, "{}"}}};
  check_outcome(github.pull_request(), 1, "actions: read");
  github.artifacts[0]["expired"] = true;
  check_outcome(github.pull_request(), 1, "Growth cannot be checked");
  github.artifacts[0]["expired"] = false;
  github.artifacts[0]["workflow_run"]["head_repository_id"] = 2;
  check_outcome(github.pull_request(), 1, "Growth cannot be checked");
  github.labels = {{{"name", "size-accepted"}}};
  check_outcome(github.pull_request(), 0, "growth is accepted");
}

TEST_CASE("a pull request answers for its own bytes, however the base branch has moved on") {
  if (!can_run_action()) return;
  FakeGitHub github;
  github.push();
  // Users have baselines under these names.
  CHECK(github.artifacts.at(0)["name"] == "sizediff-snapshot-app.elf");
  CHECK(github.folder.must_run("unzip -Z1 0.zip") == "base.snapshot\n");
  const std::string head = github.history.commit("change", 32);
  github.history.commit("main", 4000);
  github.push();
  const std::string merged = github.history.merge("merged", "main", "change");
  github.history.commit("main", -3000);
  github.push();
  CHECK(github.service.comments.empty());
  // They fill the first page.
  Json other = github.artifacts.back();
  other["workflow_run"].update({{"head_branch", "other"}, {"head_sha", "abc"}});
  github.artifacts.insert(github.artifacts.end(), 120, other);

  const Json event = github.request_event();
  check_outcome(github.run("pull_request", event, "change", merged), 0, "grew by 32 bytes");
  check_outcome(github.run("pull_request", event, "change", merged, head), 0, "grew by 32 bytes");
  const std::string tip = github.history.git("rev-parse main");
  check_outcome(github.run("pull_request_target", event, "change", tip, merged), 0,
                "grew by 32 bytes");
  check_outcome(github.run("pull_request_target", event, "change", tip), 1,
                "neither the change's head");

  github.history.commit("change", 2016);
  check_outcome(github.pull_request(), 1, "::error title=sizediff::Over budget");
  CHECK(has(github.comment(), "grew by 2,048 bytes"));
  github.folder.must_run("test -s downloaded/*/report.html");
  CHECK(github.artifacts.size() == 123);
  for (const Request& request : github.storage.requests()) {
    CHECK_FALSE(request.headers.contains("authorization"));
  }
}

TEST_CASE("a job that has no checkout is taken to have built the merge commit") {
  if (!can_run_action()) return;
  FakeGitHub github;
  github.history.commit("change", 32);
  github.history.commit("main", 4000);
  github.job_variables["GIT_DIR"] = "absent";
  github.push();
  check_outcome(github.pull_request(), 0, "grew by 32 bytes");
}

TEST_CASE("a base without a snapshot gives way to its nearest ancestor, on any branch") {
  if (!can_run_action()) return;
  FakeGitHub github;
  github.push();
  github.history.commit("side", 400);
  const std::string nearest = github.history.commit("main", 3000);
  github.push();
  github.push("side");
  for (int i = 0; i < 3; ++i) github.history.commit("release/1", 0);
  github.history.merge("release/1", "release/1", "side");
  github.history.commit("change", 1600);
  github.history.commit("main", 2000);
  github.push();
  const Outcome outcome = github.pull_request("release/1");
  check_outcome(outcome, 1, "grew by 2,000 bytes");
  CHECK(has(outcome.out, "its ancestor " + nearest.substr(0, 7)));
}

TEST_CASE("an entry of a merge queue is compared with the entry ahead, for which it waits") {
  if (!can_run_action()) return;
  FakeGitHub github;
  github.push();
  github.history.commit("change", 4000, "Grow\n\nSize-Accepted: the first one's reason");
  check_outcome(github.merge_group("main"), 0, "the first one's reason");
  const Json late = github.artifacts.at(1);
  const std::string ahead = late["workflow_run"]["head_sha"];
  github.artifacts[1]["name"] = "not there yet";
  int looks = 0;
  github.service.routes["/repos/org/app/actions/runs"] = [&](Request request) {
    if (++looks == 3) github.artifacts[1] = late;
    const Json run = {{"path", FakeGitHub::kWorkflow},
                      {"event", "merge_group"},
                      {"status", looks < 3 ? "in_progress" : "completed"}};
    return Reply{
        200, Json{{"workflow_runs", Json(request.query["head_sha"] == ahead ? 1 : 0, run)}}.dump()};
  };

  github.history.git("branch -f change main");
  github.history.commit("change", 32);
  check_outcome(github.merge_group(ahead), 0, "grew by 32 bytes");
  github.history.commit("change", 2016);
  check_outcome(github.merge_group(ahead, true), 1, "grew by 2,048 bytes");
  github.labels = {{{"name", "size-accepted"}}};
  check_outcome(github.merge_group(ahead), 0, "the label size-accepted");
}

TEST_CASE("a snapshot is kept only of the commit that it is filed under") {
  if (!can_run_action()) return;
  FakeGitHub github;
  const std::string tip = github.history.git("rev-parse main");
  const std::string other = github.history.commit("change", 4000);
  check_outcome(github.run("workflow_dispatch", Json::object(), "main", tip, other), 0,
                "no snapshot is kept");
  check_outcome(github.run("workflow_run", Json::object(), "main", tip), 0, "no snapshot is kept");
  CHECK(github.artifacts.empty());
  CHECK(github.run("workflow_dispatch", Json::object(), "main", tip).status == 0);
  CHECK(github.artifacts.size() == 1);
}

TEST_CASE("the action accepts growth for a label or a commit trailer, and for nothing like them") {
  if (!can_run_action()) return;
  FakeGitHub github;
  github.history.commit("change", 2048,
                        "Size-Accepted: a subject\n\nSize-Accepted: in the body\n\nThe end.");
  github.history.commit("main", 8, "Grow\n\nSize-Accepted: another's reason");
  github.push();
  github.labels = {{{"name", "size-accepted-not"}}};
  CHECK(github.pull_request().status == 1);

  github.labels = {{{"name", "size-accepted"}}};
  CHECK(github.pull_request().status == 0);
  CHECK(has(github.comment(), "the label size-accepted"));

  github.labels = Json::array();
  github.history.commit("change", 0,
                        "Grow\r\n\r\nsize-accepted: new model $(touch run)\r\nOther: x\n");
  github.history.commit("change", 0);
  CHECK(github.pull_request().status == 0);
  CHECK(has(github.comment(), "new model"));
  github.folder.must_run("test ! -e run");
}

TEST_CASE("a region from the action's options is in the baseline too, so its growth is checked") {
  if (!can_run_action()) return;
  FakeGitHub github;
  // Away from its map, which has regions of its own.
  github.folder.must_run("mkdir alone && ln -s ../app.elf alone");
  github.inputs["inputs.build"] = "alone/app.elf";
  github.inputs["inputs.options"] = "--region ROM=0x10000:8K --top 5";
  github.inputs["inputs.max-growth"] = "";
  github.inputs["inputs.budget"] =
      github.folder.write("budget.yaml", "budgets: [{region: ROM, max_growth: 0}]");
  github.push();
  github.history.commit("change", 512);
  check_outcome(github.pull_request(), 1, "region ROM grew by 512 bytes");
}

TEST_CASE("a fork's run warns that it cannot comment, and a second workflow posts its report") {
  if (!can_run_action()) return;
  FakeGitHub github;
  github.push();
  github.history.commit("change", 512);
  github.service.read_only = true;
  check_outcome(github.pull_request(), 0, "::warning");

  github.service.read_only = false;
  github.service.routes["/repos/org/app/pulls"] = [](const Request&) {
    return Reply{200, R"([{"number": 7, "head": {"sha": "fff"}}])"};
  };
  github.inputs["inputs.build"] = "";
  const Json event = Json::parse(R"({"workflow_run": {"event": "pull_request", "head_sha": "fff",
      "head_branch": "main", "head_repository": {"owner": {"login": "fork"}}}})");
  CHECK(github.run("workflow_run", event, "main", github.history.git("rev-parse main")).status ==
        0);
  CHECK(has(github.comment(), "grew by 512 bytes"));
}

}  // namespace
}  // namespace sizediff::test
