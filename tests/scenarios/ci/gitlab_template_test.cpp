// Runs the script of the GitLab template, with the variables that a pipeline gives.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "fake_service.h"
#include "firmware.h"
#include "support/locations.h"

namespace sizediff::test {
namespace {

constexpr const char* kGit = "git -c user.name=test -c user.email=test@example.org ";

struct Project {
  Project() {
    const std::string path = source_path("integrations/gitlab/sizediff.yml");
    folder.must_run(fmt::format(
        R"sh(sed -n 's/^    \(SIZEDIFF_[A-Z_]*\): \(.*\)/: "${{\1=\2}}"/p' {0} | sed 's/=""/=/' >job.sh &&
             sed '1,/^    - |$/d; s/^      //' {0} >>job.sh && git init -q && {1} commit -q --allow-empty -m Start && git tag base)sh",
        path, kGit));
  }

  Outcome run_job(int table_size, const std::string& variables = "") const {
    link_firmware(folder, "app", table_size);
    return folder.run(fmt::format(
        "rm -rf sizediff-report; {} CI_JOB_NAME='size: [arm]' CI_JOB_URL=https://example.org/job "
        "CI_MERGE_REQUEST_PROJECT_ID=42 CI_MERGE_REQUEST_TARGET_BRANCH_NAME=a/b "
        "CI_MERGE_REQUEST_DIFF_BASE_SHA=base SIZEDIFF_BUILD=app.elf SIZEDIFF_MAX_GROWTH=1KiB {} sh "
        "job.sh",
        service.environment(), variables));
  }

  // Runs the job on the target branch, whose artifact the API then points to.
  void keep_baseline(int table_size, const std::string& variables = "") {
    REQUIRE(run_job(table_size, "CI_MERGE_REQUEST_IID= " + variables).status == 0);
    folder.must_run("cp sizediff-report/base.snapshot kept");
    service.routes["/projects/42/jobs/artifacts/%61%2f%62/raw/sizediff-report/base.snapshot"] =
        [this](const Request&) {
          return Reply{302, "", {{"Location", storage.url()}}};
        };
  }

  Workspace folder;
  LoopbackServer storage{[this](const Request&) { return Reply{200, folder.read("kept")}; }};
  FakeService service{FakeService::Kind::GitLab};
};

TEST_CASE("the GitLab job passes with no baseline and says so, then compares, comments and gates") {
  if (!has_program("curl") || !has_program("git")) return;
  Project project;
  const Outcome first = project.run_job(5000);
  CHECK_MESSAGE(first.status == 0, first.err);
  CHECK(has(first.out, "No baseline yet"));

  project.keep_baseline(1000);
  CHECK(project.run_job(2024).status == 0);
  CHECK(project.run_job(3048).status == 1);
  REQUIRE(project.service.comments.size() == 1);
  CHECK(has(project.service.comments[0].body, "grew by 2,048 bytes"));
  project.folder.must_run("test -s sizediff-report/report.html");
  CHECK_FALSE(project.storage.requests().at(0).headers.contains("private-token"));
}

TEST_CASE("the GitLab job accepts growth for a label or a commit trailer") {
  if (!has_program("curl") || !has_program("git")) return;
  Project project;
  project.keep_baseline(1000);
  CHECK(project.run_job(3048, "CI_MERGE_REQUEST_LABELS=bug,size-accepted-not").status == 1);
  CHECK(project.run_job(3048, "CI_MERGE_REQUEST_LABELS=bug,size-accepted").status == 0);
  project.folder.must_run(std::string(kGit) +
                          "commit -q --allow-empty -m Grow -m 'Size-Accepted: new model'");
  CHECK(project.run_job(3048).status == 0);
  CHECK(has(project.service.comments.at(0).body, "new model"));
  CHECK(project.run_job(3048, "SIZEDIFF_ACCEPT_LABEL= SIZEDIFF_ACCEPT_TRAILER=").status == 1);
}

TEST_CASE("a region from the GitLab job's options is in the baseline too") {
  if (!has_program("curl") || !has_program("git")) return;
  Project project;
  // Away from its map, which has regions of its own.
  project.folder.must_run("mkdir alone && ln -s ../app.elf alone");
  project.keep_baseline(
      1000, "SIZEDIFF_BUILD=alone/app.elf SIZEDIFF_OPTIONS='--top 5 --region ROM=0x10000:8K'");
  CHECK(has(project.folder.report("show kept")["build"]["regions"].dump(), "ROM"));
}

TEST_CASE("the GitLab job fails where the baseline is refused") {
  if (!has_program("curl") || !has_program("git")) return;
  const Project project;
  CHECK(project.run_job(1000, "GITLAB_TOKEN=expired").status == 2);
}

}  // namespace
}  // namespace sizediff::test
