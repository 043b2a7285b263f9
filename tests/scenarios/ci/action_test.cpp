// Runs the action's scripts in the order of action.yml, with the environment that a runner gives.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>

#include "fake_service.h"
#include "firmware.h"
#include "support/locations.h"

namespace sizediff::test {
namespace {

using Json = nlohmann::json;
using Variables = std::map<std::string, std::string>;

class Repository {
 public:
  Repository() {
    service.routes["/repos/org/app/actions/artifacts"] = [this](Request request) {
      const bool named = request.query["name"] == "sizediff-snapshot-app.elf";
      Json page = Json::array();
      for (std::size_t i = (std::stoul(request.query["page"]) - 1) * 100;
           named && i < artifacts_.size() && page.size() < 100; ++i) {
        page.push_back(artifacts_[artifacts_.size() - 1 - i]);
      }
      return Reply{200, Json{{"artifacts", page}}.dump()};
    };
    service.routes["/repos/org/app/pulls/7/commits"] = [this](const Request&) {
      return Reply{200, Json::array({{{"commit", {{"message", commit_message}}}}}).dump()};
    };
  }

  // As the steps after a push to main do. The newest comes last.
  void push(const std::string& commit, int table_size, int head_repository = 1) {
    link_firmware(folder, "app", table_size);
    REQUIRE(run_action("push", {{"ref", "refs/heads/main"}}).status == 0);
    folder.must_run(
        fmt::format("cd \"$(dirname {})\" && cmake -E tar cf {}.zip --format=zip base.snapshot",
                    output("snapshot"), folder.path(commit)));
    add_artifact(commit, "main", head_repository);
  }

  void add_artifact(const std::string& commit, const std::string& branch, int head_repository) {
    const std::size_t id = artifacts_.size();
    artifacts_.push_back({{"id", id},
                          {"expired", false},
                          {"created_at", fmt::format("{}-01-01T00:00:00Z", 2000 + id)},
                          {"workflow_run",
                           {{"repository_id", 1},
                            {"head_repository_id", head_repository},
                            {"head_branch", branch},
                            {"head_sha", commit}}}});
    const std::string location = fmt::format("{}/{}.zip", storage.url(), commit);
    service.routes[fmt::format("/repos/org/app/actions/artifacts/{}/zip", id)] =
        [location](const Request&) {
          return Reply{302, "", {{"Location", location}}};
        };
  }

  Outcome pull_request(int table_size, const std::string& base = "aaa") {
    link_firmware(folder, "app", table_size);
    const Json request = {
        {"number", 7}, {"base", {{"ref", "main"}, {"sha", base}}}, {"labels", labels}};
    return run_action("pull_request", {{"pull_request", request}});
  }

  // Stops at a step that fails. `out` and `err` are those of all steps.
  Outcome run_action(const std::string& event_name, const Json& event) {
    folder.write("event.json", event.dump());
    folder.write("outputs", "");
    folder.write("summary.md", "");
    event_name_ = event_name;
    log_ = {};
    const bool has_build = !inputs["INPUT_BUILD"].empty();
    step("plan.sh", {});
    const std::string place = output("folder");
    step("get-sizediff.sh", {{"TOOL", output("tool")}});
    if (has_build && event.contains("pull_request")) {
      step("fetch-baseline.sh",
           {{"FOLDER", place}, {"ARTIFACT", "sizediff-snapshot-" + output("name")}});
    }
    if (has_build) step("report.sh", {{"FOLDER", place}});
    if (!has_build) folder.run(fmt::format("cp -r downloaded/. {}/report", place));
    step("comment.sh",
         {{"FOLDER", place}, {"KEY", output("name")}, {"REPORT_URL", "https://example.org/run"}});
    step("gate.sh", {{"OVER_BUDGET", output("over-budget")}});
    CHECK_FALSE(has(log_.out + log_.err, FakeService::kToken));
    return log_;
  }

  std::string output(const std::string& name) const {
    return folder.must_run(fmt::format("sed -n 's/^{}=//p' outputs | tr -d '\\n'", name));
  }

  Workspace folder;
  LoopbackServer storage{[this](const Request& request) {
    return Reply{200, folder.read(request.path.substr(1))};
  }};
  FakeService service{FakeService::Kind::GitHub};
  Variables inputs = {{"INPUT_BUILD", "app.elf"},
                      {"INPUT_MAP", ""},
                      {"INPUT_KEY", ""},
                      {"INPUT_BUDGET", ""},
                      {"INPUT_MAX_GROWTH", "1KiB"},
                      {"INPUT_RULES", ""},
                      {"INPUT_OPTIONS", "--top 5"},
                      {"INPUT_ACCEPT_LABEL", "size-accepted"},
                      {"INPUT_COMMENT", "true"},
                      {"INPUT_ACCEPT_TRAILER", "Size-Accepted"},
                      {"INPUT_SIZEDIFF", build_path("sizediff")}};
  std::string action_path = source_path("");
  std::string commit_message = "Grow the table";
  Json labels = Json::array();

 private:
  void step(const std::string& script, Variables variables) {
    if (log_.status != 0) return;
    variables.insert(inputs.begin(), inputs.end());
    variables.insert({{"GITHUB_EVENT_NAME", event_name_},
                      {"GITHUB_ACTION_PATH", action_path},
                      {"GITHUB_OUTPUT", folder.path("outputs")},
                      {"GITHUB_PATH", folder.path("path")},
                      {"GITHUB_STEP_SUMMARY", folder.path("summary.md")},
                      {"RUNNER_TEMP", folder.path("temp")},
                      {"RUNNER_OS", "Linux"},
                      {"RUNNER_ARCH", "X64"}});
    // The built program is first on the tests' PATH; here the one that the action got takes its
    // place.
    std::string command = service.environment() + "PATH=\"$(tail -1 path 2>/dev/null):${PATH#*:}\"";
    for (const auto& [name, value] : variables) command += " " + name + "=" + shell_quoted(value);
    const Outcome outcome =
        folder.run(command + " " + source_path("integrations/github/" + script));
    log_ = {outcome.status, log_.out + outcome.out, log_.err + outcome.err};
  }

  Json artifacts_ = Json::array();
  std::string event_name_;
  Outcome log_;
};

bool can_run_action() { return has_program("jq") && has_program("curl") && has_program("unzip"); }

TEST_CASE("the action's first run, with no baseline, passes and says so") {
  if (!can_run_action()) return;
  Repository repository;
  const Outcome outcome = repository.pull_request(5000);
  CHECK_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(has(outcome.out, "::notice title=sizediff::No baseline yet"));
  CHECK(has(repository.folder.read("summary.md"), "no baseline"));
}

TEST_CASE("the action compares with the base commit, attaches, comments and gates") {
  if (!can_run_action()) return;
  Repository repository;
  repository.push("aaa", 1000);
  repository.push("bbb", 2000);
  repository.push("of-a-fork", 9000, 2);
  CHECK(repository.service.comments.empty());

  const Outcome over = repository.pull_request(3048);
  CHECK(over.status == 1);
  CHECK_MESSAGE(has(over.err, "::error title=sizediff::Over budget"), over.err);
  REQUIRE(repository.service.comments.size() == 1);
  CHECK(has(repository.service.comments[0].body, "grew by 2,048 bytes"));
  repository.folder.must_run("test -s " + repository.output("folder") + "/report/report.html");

  // A base commit with no snapshot, and a page of other branches' before the newest of main.
  for (int i = 0; i < 120; ++i) repository.add_artifact("ccc", "feature", 1);
  CHECK(repository.pull_request(3024, "ccc").status == 0);
  CHECK(has(repository.service.comments[0].body, "grew by 1,024 bytes"));
  for (const Request& request : repository.storage.requests()) {
    CHECK_FALSE(request.headers.contains("authorization"));
  }
}

TEST_CASE("the action accepts growth for a label or a commit trailer, and for nothing like them") {
  if (!can_run_action()) return;
  Repository repository;
  repository.push("aaa", 1000);
  repository.labels = {{{"name", "size-accepted-not"}}};
  repository.commit_message = "Size-Accepted: a subject\n\nSize-Accepted: in the body\n\nThe end.";
  CHECK(repository.pull_request(3048).status == 1);

  repository.labels = {{{"name", "size-accepted"}}};
  CHECK(repository.pull_request(3048).status == 0);
  CHECK(has(repository.service.comments.at(0).body, "the label size-accepted"));

  repository.labels = Json::array();
  repository.commit_message = "Grow\r\n\r\nsize-accepted: new model $(touch run)\r\nOther: x\n";
  CHECK(repository.pull_request(3048).status == 0);
  CHECK(has(repository.service.comments.at(0).body, "new model"));
  repository.folder.must_run("test ! -e run");
}

TEST_CASE("a region from the action's options is in the baseline too, so its growth is checked") {
  if (!can_run_action()) return;
  Repository repository;
  // Away from its map, which has regions of its own.
  repository.folder.must_run("mkdir alone && ln -s ../app.elf alone");
  repository.inputs["INPUT_BUILD"] = "alone/app.elf";
  repository.inputs["INPUT_OPTIONS"] = "--region ROM=0x10000:8K --top 5";
  repository.inputs["INPUT_MAX_GROWTH"] = "";
  repository.inputs["INPUT_BUDGET"] =
      repository.folder.write("budget.yaml", "budgets: [{region: ROM, max_growth: 0}]");
  repository.push("aaa", 1000);
  const Outcome outcome = repository.pull_request(1512);
  CHECK(outcome.status == 1);
  CHECK_MESSAGE(has(outcome.out, "region ROM grew by 512 bytes"), outcome.err);
}

TEST_CASE("a baseline that cannot be looked for fails the job, and is not taken for a first run") {
  if (!can_run_action()) return;
  Repository repository;
  repository.service.faults = {{"GET", {403, "{}"}}};
  const Outcome outcome = repository.pull_request(1000);
  CHECK(outcome.status == 1);
  CHECK(has(outcome.err, "actions: read"));
}

TEST_CASE("a fork's run warns that it cannot comment, and a second workflow posts its report") {
  if (!can_run_action()) return;
  Repository repository;
  repository.push("aaa", 1000);
  repository.service.read_only = true;
  const Outcome first = repository.pull_request(1512);
  CHECK(first.status == 0);
  CHECK(has(first.out, "::warning"));
  repository.folder.must_run(fmt::format("mkdir downloaded && cp -r {}/report downloaded/'--pr 3'",
                                         repository.output("folder")));

  repository.service.read_only = false;
  repository.service.routes["/repos/org/app/pulls"] = [](const Request&) {
    return Reply{200, R"([{"number": 7, "head": {"sha": "fff"}}])"};
  };
  repository.inputs["INPUT_BUILD"] = "";
  const Json event = Json::parse(R"({"workflow_run": {"event": "pull_request", "head_sha": "fff",
      "head_branch": "main", "head_repository": {"owner": {"login": "fork"}}}})");
  CHECK(repository.run_action("workflow_run", event).status == 0);
  CHECK(has(repository.service.comments.at(0).body, "grew by 512 bytes"));
}

TEST_CASE("the action takes sizediff from a package's URL, or builds it once from its own source") {
  if (!can_run_action()) return;
  Repository repository;
  const Workspace& folder = repository.folder;
  folder.must_run("mkdir -p p/bin && ln -s " + build_path("sizediff") +
                  " p/bin && tar -czf p.tar.gz p");
  repository.inputs["INPUT_SIZEDIFF"] = repository.storage.url() + "/p.tar.gz";
  CHECK(repository.pull_request(1000).status == 0);
  CHECK(repository.storage.count("GET") == 1);

  // scripts/check-install.sh tries the real `make package`.
  folder.write("action/Makefile",
               "package:\n\tmkdir build\n\tcp ../p.tar.gz build/sizediff-1-x.tar.gz\n");
  folder.must_run(
      "rm -r temp && cd action && mkdir cmake include rules scripts src && touch CMakeLists.txt "
      "environment.yml");
  repository.action_path = folder.path("action");
  repository.inputs["INPUT_SIZEDIFF"] = "";
  CHECK(repository.pull_request(1000).status == 0);
  const std::string key = repository.output("cache-key");
  folder.write("action/src/new.cpp", "");
  CHECK(repository.pull_request(1000).status == 0);
  CHECK(repository.output("cache-key") != key);
}

}  // namespace
}  // namespace sizediff::test
