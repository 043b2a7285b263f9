#include "fake_github.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/locations.h"
#include "support/text.h"

namespace sizediff::test {
namespace {

std::string after(const std::string& text, const std::string& mark) {
  return text.substr(text.find(mark) + mark.size());
}

Reply json_reply(const nlohmann::json& json) { return {200, json.dump()}; }

}  // namespace

FakeGitHub::FakeGitHub()
    : inputs({{"inputs.build", "app.elf"},
              {"inputs.max-growth", "1KiB"},
              {"inputs.options", "--top 5"},
              {"inputs.sizediff", build_path("sizediff")}}),
      storage([this](const Request& request) {
        return Reply{200, folder.read(request.path.substr(1))};
      }) {
  folder.must_run("mkdir bin && ln -s \"$(type -P true)\" bin/sleep");
  serve_history();
  serve_artifacts();
}

void FakeGitHub::serve_history() {
  // Shorter than the pages of GitHub, so that short histories have several.
  service.routes["/repos/org/app/commits"] = [this](Request request) {
    Json commits = Json::array();
    for (const std::string& line :
         lines_of(history.git("rev-list --parents -3 " + request.query["sha"]))) {
      std::istringstream words(line);
      std::string sha;
      words >> sha;
      commits.push_back({{"sha", sha}, {"parents", Json::array()}});
      while (words >> sha) commits.back()["parents"].push_back({{"sha", sha}});
    }
    return json_reply(commits);
  };
  service.routes["/repos/org/app/git/commits/*"] = [this](const Request& request) {
    const std::string parent = history.git("rev-parse " + after(request.path, "commits/") + "^");
    return json_reply({{"parents", Json::array({{{"sha", parent}}})}});
  };
  service.routes["/repos/org/app/compare/*"] = [this](const Request& request) {
    std::string both = after(request.path, "compare/");
    both.replace(both.find("..."), 3, " ");
    return json_reply({{"merge_base_commit", {{"sha", history.git("merge-base " + both)}}}});
  };
  service.routes["/repos/org/app/contents/*"] = [this](Request request) {
    const Outcome file = history.run(
        fmt::format("git show {}:{}", request.query["ref"], after(request.path, "contents/")));
    return Reply{file.status == 0 ? 200 : 404, file.out};
  };
  service.routes["/repos/org/app/pulls/7"] = [this](const Request&) {
    return json_reply({{"labels", labels}});
  };
  service.routes["/repos/org/app/pulls/7/commits"] = [this](const Request&) {
    Json commits = Json::array();
    for (const std::string& sha :
         lines_of(history.git("rev-list --reverse " + target_ + "..change"))) {
      commits.push_back({{"commit", {{"message", history.git("log -1 --format=%B " + sha)}}}});
    }
    return json_reply(commits);
  };
}

void FakeGitHub::serve_artifacts() {
  service.routes["/repos/org/app/actions/runs"] = [](const Request&) {
    return json_reply({{"workflow_runs", Json::array()}});
  };
  service.routes["/repos/org/app/actions/artifacts"] = [this](Request request) {
    Json page = Json::array();
    std::size_t before = (std::stoul(request.query["page"]) - 1) * 100;
    for (auto artifact = artifacts.rbegin(); artifact != artifacts.rend() && page.size() < 100;
         ++artifact) {
      if ((*artifact)["name"] != request.query["name"]) continue;
      if (before == 0) page.push_back(*artifact);
      if (before > 0) --before;
    }
    return json_reply({{"artifacts", page}});
  };
  service.routes["/repos/org/app/actions/artifacts/*"] = [this](const Request& request) {
    const int id = std::stoi(after(request.path, "artifacts/"));
    return Reply{302, "", {{"Location", fmt::format("{}/{}.zip", storage.url(), id)}}};
  };
}

void FakeGitHub::keep_artifact(Variables with, const std::string& branch,
                               const std::string& commit) {
  const std::size_t id = artifacts.size();
  folder.must_run(fmt::format(
      "cd \"$(dirname {0})\" && cmake -E tar cf {1}.zip --format=zip \"$(basename {0})\"",
      with["path"], folder.path(std::to_string(id))));
  artifacts.push_back({{"id", id},
                       {"name", with["name"]},
                       {"expired", false},
                       {"created_at", fmt::format("{}-01-01T00:00:00Z", 2000 + id)},
                       {"workflow_run",
                        {{"repository_id", 1},
                         {"head_repository_id", 1},
                         {"head_branch", branch},
                         {"head_sha", commit}}}});
}

Outcome FakeGitHub::run(const std::string& event_name, const Json& event, const std::string& branch,
                        const std::string& commit, const std::string& checkout) {
  history.build(folder, checkout.empty() ? commit : checkout);
  folder.write("event.json", event.dump());
  ActionRun action = {inputs, service.environment(), job_variables};
  action.context["github.token"] = FakeService::kToken;
  for (const auto& part : event.items()) action.context["github.event." + part.key()] = "object";
  action.environment.insert(
      {{"GITHUB_EVENT_NAME", event_name},
       {"GITHUB_SHA", commit},
       {"GITHUB_WORKFLOW_REF", fmt::format("org/app/{}@refs/heads/{}", kWorkflow, branch)},
       {"GITHUB_ACTION_PATH", source_path("")},
       {"GITHUB_STEP_SUMMARY", folder.write("summary.md", "")},
       {"RUNNER_TEMP", folder.path("temp")},
       {"RUNNER_OS", "Linux"},
       {"RUNNER_ARCH", "X64"}});
  action.use = [&](const std::string& name, Variables with) {
    if (name == "actions/download-artifact") folder.must_run("cp -r downloaded/. " + with["path"]);
    if (name != "actions/upload-artifact") return;
    if (with["name"].starts_with("sizediff-snapshot")) return keep_artifact(with, branch, commit);
    folder.must_run(fmt::format(
        "rm -rf downloaded && mkdir downloaded && cp -r {} downloaded/'--pr 3'", with["path"]));
  };
  Outcome log = run_action_steps(folder, action);
  context = action.context;
  CHECK_FALSE(has(log.out + log.err, FakeService::kToken));
  return log;
}

void FakeGitHub::push(const std::string& branch) {
  const Outcome outcome =
      run("push", {{"ref", "refs/heads/" + branch}}, branch, history.git("rev-parse " + branch));
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
}

FakeGitHub::Json FakeGitHub::request_event(const std::string& target) {
  target_ = target;
  return {{"pull_request",
           {{"number", 7},
            {"base", {{"ref", target}, {"sha", history.git("merge-base change " + target)}}},
            {"head", {{"sha", history.git("rev-parse change")}}},
            {"labels", labels}}}};
}

Outcome FakeGitHub::pull_request(const std::string& target) {
  return run("pull_request", request_event(target), "change",
             history.merge("merged", target, "change"));
}

Outcome FakeGitHub::merge_group(const std::string& ahead, bool squash) {
  const std::string base = history.git("rev-parse " + ahead);
  const std::string branch = "gh-readonly-queue/main/pr-7-" + base;
  const std::string commit = history.merge(branch, base, "change", squash);
  const Json group = {{"base_ref", "refs/heads/main"},
                      {"base_sha", base},
                      {"head_ref", "refs/heads/" + branch},
                      {"head_sha", commit}};
  return run("merge_group", {{"merge_group", group}}, branch, commit);
}

const std::string& FakeGitHub::comment() const {
  REQUIRE(service.comments.size() == 1);
  return service.comments[0].body;
}

}  // namespace sizediff::test
