#include <doctest/doctest.h>
#include <fmt/format.h>

#include <chrono>
#include "fake_service.h"
#include "firmware.h"

namespace sizediff::test {
namespace {

using Json = nlohmann::json;
using Kind = FakeService::Kind;

// A report as the contract in the docs gives it.
Json report_of_growth(int delta, const std::string& path = "app.elf") {
  const auto build = [&](int load) {
    return Json{{"path", path},
                {"map", nullptr},
                {"totals", {{"load", load}, {"ram", 2}, {"file", 9000}, {"stripped", nullptr}}}};
  };
  const Json finding = {
      {"kind", "resized"}, {"delta", delta}, {"summary", "it grew"}, {"evidence", Json::array()}};
  const Json row = {
      {"symbol", "f"}, {"old", 5000}, {"new", 5000 + delta}, {"delta", delta}, {"moved", 0}};
  return {{"format_version", 1},
          {"measure", "load"},
          {"by", Json::array({"symbol"})},
          {"old", build(5000)},
          {"new", build(5000 + delta)},
          {"delta", delta},
          {"rows", Json::array({row})},
          {"findings", delta == 0 ? Json::array() : Json::array({finding})},
          {"diagnoses", Json::array()},
          {"warnings", Json::array()}};
}

struct Job {
  explicit Job(Kind kind = Kind::GitHub) : service(kind) {
    folder.write("event.json", R"({"pull_request": {"number": 7}})");
    folder.write("grew.json", report_of_growth(1234).dump());
    folder.write("grew-more.json", report_of_growth(4321).dump());
    folder.write("same.json", report_of_growth(0).dump());
  }

  // `variables` are set after those of the service.
  Outcome comment(const std::string& arguments, const std::string& variables = "") const {
    Outcome outcome =
        folder.run(service.environment() + variables + " sizediff comment " + arguments);
    CHECK_FALSE(has(outcome.out + outcome.err, FakeService::kToken));
    return outcome;
  }

  void must_comment(const std::string& arguments, const std::string& variables = "") const {
    const Outcome outcome = comment(arguments, variables);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
  }

  // Returns the message.
  std::string must_fail_to_post(const std::string& arguments,
                                const std::string& variables = "") const {
    const Outcome outcome = comment(arguments, variables);
    INFO(outcome.err);
    CHECK(outcome.status == 3);
    return outcome.err;
  }

  std::string only_comment() const {
    REQUIRE(service.comments.size() == 1);
    return service.comments[0].body;
  }

  FakeService service;
  Workspace folder;
};

Kind each_service() {
  Kind kind = Kind::GitHub;
  SUBCASE("GitHub") { kind = Kind::GitHub; }
  SUBCASE("GitLab") { kind = Kind::GitLab; }
  return kind;
}

TEST_CASE("a later run updates the comment, wherever it lies among hundreds") {
  Job job(each_service());
  auto& comments = job.service.comments;
  comments.assign(230, {"looks good"});
  job.must_comment("grew.json");
  REQUIRE(comments.size() == 231);
  CHECK(has(comments[230].body, "1,234"));

  // A whole page of GitLab's comes out empty.
  comments.insert(comments.end(), 220, {job.service.is_github() ? "ping" : ""});
  job.must_comment("grew-more.json");
  CHECK(comments.size() == 451);
  CHECK(has(comments[230].body, "4,321"));
  CHECK_FALSE(has(comments[230].body, "1,234"));
}

TEST_CASE("each key has a comment of its own, though one key starts as another does") {
  Job job(each_service());
  for (const char* key : {"--key 'arm --> x'", "--key arm", "", "--key arm"}) {
    job.must_comment(std::string("grew.json ") + key);
  }
  job.must_comment("grew-more.json --key arm");
  REQUIRE(job.service.comments.size() == 3);
  CHECK(has(job.service.comments[0].body, "1,234"));
  CHECK_FALSE(has(job.service.comments[0].body, "--> x"));
  CHECK(has(job.service.comments[1].body, "4,321"));
  CHECK(has(job.service.comments[2].body, "1,234"));
}

TEST_CASE("a comment that quotes or copies the report is never edited") {
  Job job(each_service());
  SUBCASE("GitHub, with a person's token") { job.service.account = "maintainer"; }
  const std::string text = job.comment("grew.json --dry-run").out;
  job.service.comments = {{"> " + text, job.service.account}, {"See:\n" + text}, {text}};
  job.must_comment("grew.json");
  job.must_comment("grew-more.json");
  REQUIRE(job.service.comments.size() == 4);
  for (int i = 0; i < 3; ++i) CHECK(job.service.comments[i].body.ends_with(text));
  CHECK(has(job.service.comments[3].body, "4,321"));
}

TEST_CASE("two jobs that post at once leave one comment, and none stays outdated") {
  Job job(each_service());
  auto& comments = job.service.comments;
  const FakeService::Comment other = {job.comment("grew-more.json --dry-run").out,
                                      job.service.account};
  job.service.rival = other;
  job.must_comment("grew.json");
  REQUIRE(comments.size() == 2);
  CHECK(has(comments[0].body, "1,234"));
  CHECK(comments[1].body.empty());

  comments.insert(comments.end(), 2, other);
  job.service.faults = {{"DELETE", {403}}};
  job.must_comment("grew.json");
  CHECK(comments[2].body == comments[0].body);
  CHECK(comments[3].body.empty());
}

TEST_CASE("no change in size posts nothing, but corrects an earlier comment") {
  Job job(each_service());
  job.must_comment("same.json");
  CHECK(job.service.comments.empty());
  job.must_comment("grew.json");
  job.must_comment("same.json");
  CHECK(has(job.only_comment(), "unchanged"));
  CHECK_FALSE(has(job.only_comment(), "1,234"));
}

TEST_CASE("a change in RAM alone is worth a comment") {
  Job job;
  Json report = report_of_growth(0);
  report["new"]["totals"]["ram"] = 4098;
  job.folder.write("ram.json", report.dump());
  job.must_comment("ram.json");
  CHECK(has(job.only_comment(), "+4,096"));
}

TEST_CASE("several reports make one comment with a row for each target") {
  Job job;
  job.folder.write("boot.json", report_of_growth(-16, "boot.elf").dump());
  job.folder.write("radio.json", report_of_growth(0, "radio.elf").dump());
  job.must_comment("grew.json boot.json radio.json");
  CHECK(has(job.only_comment(), "| `app.elf` |  | load | 5,000 | 6,234 | +1,234 |"));
  CHECK(has(job.only_comment(), "| `boot.elf` |  | load | 5,000 | 4,984 | -16 |"));
  CHECK(has(job.only_comment(), "| `radio.elf` |  | load | 5,000 | 5,000 | 0 |"));
}

TEST_CASE("targets that are built at one path are told apart by their reports' files") {
  Job job;
  job.folder.write("runs/for-arm/r.json", report_of_growth(8).dump());
  job.folder.write("runs/for-x86/r.json", report_of_growth(16).dump());
  job.must_comment("runs/*/r.json");
  CHECK(has(job.only_comment(), "| `app.elf (for-arm/r.json)` |  | load | 5,000 | 5,008 | +8 |"));
  CHECK(has(job.only_comment(), "| `app.elf (for-x86/r.json)` |  | load | 5,000 | 5,016 | +16 |"));
}

TEST_CASE("options say where the comment goes when the environment does not") {
  Job job(each_service());
  const bool github = job.service.is_github();
  job.folder.must_run(fmt::format(
      "env -i PATH=\"$PATH\" {}={} sizediff comment grew.json --api-url {}/ --pr 7 {}",
      github ? "GITHUB_TOKEN" : "GITLAB_TOKEN", FakeService::kToken, job.service.api_url(),
      github ? "--provider github --repo org/app" : "--provider gitlab --repo 42"));
  CHECK(job.service.comments.size() == 1);
}

TEST_CASE("a workflow_run finds a fork's pull request by its head commit, not by the report") {
  Job job;
  job.folder.write("event.json", R"({"workflow_run": {"event": "pull_request", "pull_requests": [],
      "head_sha": "abc", "head_branch": "a&b", "head_repository": {"owner": {"login": "fork"}}}})");
  std::string commit = "abc";
  job.service.routes["/repos/org/app/pulls"] = [&](Request request) {
    if (request.query["head"] != "fork%3Aa%26b") return Reply{200, "[]"};
    return Reply{200, fmt::format(R"([{{"number": 3, "head": {{"sha": "old"}}}},
                                      {{"number": 7, "head": {{"sha": "{}"}}}}])",
                                  commit)};
  };
  Json report = report_of_growth(1234);
  report.update({{"pr", 3}, {"repository", "org/other"}, {"key", "other"}});
  job.folder.write("fork.json", report.dump());
  job.must_comment("fork.json");
  CHECK(has(job.only_comment(), "1,234"));

  commit = "pushed since";
  job.must_comment("grew-more.json");
  CHECK(has(job.only_comment(), "1,234"));
}

TEST_CASE("a server's error or a dropped connection is retried without posting twice") {
  Job job(each_service());
  const std::vector<FakeService::Fault> faults = {{"POST", {500}},
                                                  {"POST", {502, "<html>"}, true},
                                                  {"POST", {Reply::kDrop}, true},
                                                  {"GET", {Reply::kDrop}}};
  for (const FakeService::Fault& fault : faults) {
    job.service.comments.clear();
    job.service.faults = {fault};
    job.must_comment("grew.json");
    CHECK(job.service.faults.empty());
    CHECK(has(job.only_comment(), "1,234"));
  }
}

TEST_CASE("a server that never answers is given up on") {
  Job job;
  job.service.faults.assign(100, {"GET", {Reply::kHang}});
  CHECK(has(job.must_fail_to_post("grew.json --timeout 0.1"), "timed out"));
  CHECK(job.service.server().count("POST") == 0);
}

TEST_CASE("a rate limit is waited out for as long as the server says") {
  Job job;
  Reply limit;
  SUBCASE("GitLab's 429") { limit = {429, "Retry later\n", {{"Retry-After", "1"}}}; }
  SUBCASE("GitHub's 403, by the server's clock") {
    limit = {403,
             R"({"message": "API rate limit exceeded"})",
             {{"Date", "Sun, 09 Sep 2001 01:46:39 GMT"},
              {"X-RateLimit-Remaining", "0"},
              {"X-RateLimit-Reset", "1000000000"}}};
  }
  job.service.faults = {{"POST", limit}};
  const auto start = std::chrono::steady_clock::now();
  CHECK(has(job.comment("grew.json").err, "Waiting 1 second"));
  CHECK(std::chrono::steady_clock::now() - start >= std::chrono::seconds(1));
  CHECK(job.service.comments.size() == 1);
}

TEST_CASE("a rate limit that outlasts the patience ends the run with no further request") {
  Job job;
  job.service.faults = {
      {"GET", {429, "", {{"Retry-After", "3600"}}}},
      {"GET", {403, R"({"message": "You have exceeded a secondary rate limit"})"}}};
  CHECK(has(job.must_fail_to_post("grew.json"), "3,600 seconds"));
  CHECK(has(job.must_fail_to_post("grew.json --max-wait 59"), "60 seconds"));
  CHECK(job.service.server().requests().size() == 2);
}

TEST_CASE("a refusal is not retried, and its message says what to do") {
  Job job(each_service());
  const bool github = job.service.is_github();
  CHECK(has(job.must_fail_to_post("grew.json --pr 8"), "Check the repository and the number"));
  CHECK(has(job.must_fail_to_post("grew.json", "GITHUB_TOKEN=x GITLAB_TOKEN=x"), "expired"));
  CHECK(has(job.must_fail_to_post("grew.json", "GITHUB_TOKEN= GITLAB_TOKEN="), "no token"));
  job.service.faults = {{"POST", {422, R"({"message": "Validation Failed"})"}}};
  CHECK(has(job.must_fail_to_post("grew.json"), "Validation Failed"));
  job.service.read_only = true;
  CHECK(has(job.must_fail_to_post("grew.json"), github ? "workflow_run" : "scope `api`"));
  CHECK(job.service.server().count("POST") == 2);
}

TEST_CASE("a body that is too long is shortened by whole sections") {
  Job job(each_service());
  std::string arguments;
  for (int i = 0; i < 60; ++i) {
    Json report = report_of_growth(100 + i, fmt::format("target{}.elf", i));
    report["rows"] = Json(15, report["rows"][0]);
    for (Json& row : report["rows"]) row["symbol"] = std::string(90, 'x');
    arguments += job.folder.write(fmt::format("{}.json", i), report.dump()) + " ";
  }
  // GitHub's limit is known, and this GitLab's is learnt from its refusals.
  if (!job.service.is_github()) job.service.longest_body = 30000;
  job.must_comment(arguments);
  if (job.service.is_github()) CHECK(job.service.server().count("POST") == 1);

  const std::string body = job.only_comment();
  CHECK(has(body, "left out"));
  CHECK(has(body, "grew by 159 bytes"));
  job.folder.write("body.md", body);
  CHECK(job.folder.must_run("grep -c '<details>' body.md") ==
        job.folder.must_run("grep -c '</details>' body.md"));
}

TEST_CASE("the token goes to no other origin, by redirect, by link or by proxy") {
  Job job(each_service());
  const LoopbackServer other([](const Request&) { return Reply{200, "[]"}; });
  job.service.faults = {{"GET", {302, "", {{"Location", other.url() + "/comments"}}}}};
  CHECK(has(job.must_fail_to_post("grew.json"), "another host"));

  job.service.link_origin = other.url();
  job.service.comments.assign(120, {"looks good"});
  job.must_comment("grew.json");
  job.service.comments.insert(job.service.comments.end(), 120, {"ping"});
  job.must_comment("grew-more.json", "http_proxy=" + other.url());
  CHECK(has(job.service.comments[120].body, "4,321"));
  CHECK(other.requests().empty());
}

TEST_CASE("a redirect within the API, as after a repository is renamed, is followed") {
  Job job;
  job.service.routes["/repos/org/old/issues/7/comments"] = [](const Request& request) {
    return Reply{request.method == "GET" ? 301 : 307,
                 "",
                 {{"Location", "/api/v3/repos/org/app/issues/7/comments"}}};
  };
  job.must_comment("grew.json --repo org/old");
  CHECK(job.service.comments.size() == 1);
}

TEST_CASE("a token that the server echoes is not printed") {
  Job job;
  job.service.faults = {{"GET", {400, fmt::format("bad header {}\x1b[2J", FakeService::kToken)}}};
  CHECK(has(job.must_fail_to_post("grew.json"), "bad header ***\\x1b"));
}

TEST_CASE("an address that is not http is bad usage") {
  const Job job;
  CHECK(job.comment("grew.json --api-url file://" + job.folder.path("grew.json")).status == 2);
}

TEST_CASE("the job summary is written even where there is no token or no pull request") {
  const Job job;
  job.folder.write("summary.md", "earlier\n");
  job.must_fail_to_post("grew.json", "GITHUB_TOKEN= GITHUB_STEP_SUMMARY=summary.md");
  job.folder.write("event.json", R"({"ref": "refs/heads/main"})");
  job.must_comment("grew-more.json", "GITHUB_STEP_SUMMARY=summary.md");
  const std::string summary = job.folder.read("summary.md");
  CHECK((summary.starts_with("earlier\n") && has(summary, "1,234") && has(summary, "4,321")));
  CHECK(job.service.server().requests().empty());
}

TEST_CASE("a dry run prints the comment and sends nothing") {
  const Job job;
  const Outcome outcome = job.comment("grew.json --dry-run");
  CHECK(job.service.server().requests().empty());
  job.must_comment("grew.json");
  CHECK(outcome.out == job.only_comment() + "\n");
}

TEST_CASE("a hostile report cannot mention, link, embed or give commands") {
  const Job job;
  const std::string hostile =
      "x\n/merge\n::error::x\n<img src=x> @everyone [a](//b) <!-- sizediff -->";
  Json report = report_of_growth(1, hostile);
  report["findings"][0]["summary"] = hostile;
  report["rows"][0]["symbol"] = hostile;
  report["warnings"] = {hostile};
  job.folder.write("hostile.json", report.dump());
  job.folder.write("body.md", job.comment("hostile.json grew.json --dry-run").out);
  const std::string outside_code = job.folder.must_run("tail -n +2 body.md | sed 's/`[^`]*`//g'");
  CHECK(has(outside_code, "grew by 1 byte"));
  for (const char* part : {"\n/", "\n::", "<img", "@everyone", "](", "<!--"}) {
    CAPTURE(part);
    CHECK_FALSE(has(outside_code, part));
  }
}

TEST_CASE("a file that is no report is bad input, and nothing is posted") {
  const Job job;
  for (const std::string& text : {std::string("{}"), std::string("[1"), std::string(100000, '[')}) {
    job.folder.write("bad.json", text);
    const Outcome outcome = job.comment("grew.json bad.json");
    CHECK(outcome.status == 2);
    CHECK(has(outcome.err, "bad.json"));
  }
  CHECK(job.service.server().requests().empty());
}

}  // namespace
}  // namespace sizediff::test
