// Where the action gets sizediff from.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <atomic>
#include <filesystem>

#include "fake_github.h"
#include "support/locations.h"
#include "support/text.h"

namespace sizediff::test {
namespace {

// A job that uses version 1.2.3 of the action from org/sizediff, whose release is in `kRelease`.
// Each package has a file `origin`. scripts/check-install.sh tries the real `make package`.
struct InstallJob {
  static constexpr const char* kRelease = "org/sizediff/releases/download/v1.2.3";

  InstallJob() {
    for (const std::string origin : {"built", "released", "given"}) {
      folder.write(origin + "/origin", origin);
      folder.must_run(fmt::format("mkdir {0}/bin && ln -s {1} {0}/bin && tar -czf {0}.tar.gz {0}",
                                  origin, shell_quoted(build_path("sizediff"))));
    }
    folder.write("action/CMakeLists.txt", "project(sizediff VERSION 1.2.3 LANGUAGES CXX)\n");
    folder.write("action/Makefile",
                 "BUILD ?= build\npackage:\n\tenv >../seen\n\tmkdir -p $(BUILD)\n"
                 "\tcp ../built.tar.gz $(BUILD)/sizediff-1.2.3-x.tar.gz\n");
    folder.must_run(
        "cd action && mkdir cmake include rules scripts src && touch environment.yml && cp -r " +
        shell_quoted(source_path("integrations")) + " .");
    package = lines_of(folder.must_run(
        fmt::format("echo {}/sizediff-1.2.3-linux-$(uname -m).tar.gz", kRelease)))[0];
    folder.write(package, folder.read("released.tar.gz"));
    write_checksums();
    github.job_variables = {{"GITHUB_ACTION_PATH", folder.path("action")},
                            {"GITHUB_SERVER_URL", site.url()},
                            {"no_proxy", "127.0.0.1"}};
    github.inputs["inputs.sizediff"] = "";
    github.inputs["github.action_repository"] = "org/sizediff";
  }

  // As .github/workflows/release.yml does.
  void write_checksums() const {
    folder.must_run(
        fmt::format("hash=$(action/integrations/github/source-hash.sh) && cd {} && "
                    "sha256sum -- *.tar.gz >SHA256SUMS-$hash",
                    kRelease));
  }

  // GitHub redirects to the file.
  Reply serve(const Request& request) const {
    const std::string name = request.path.substr(1);
    if (!std::filesystem::exists(folder.path(name))) return {404};
    if (request.query.empty()) return {302, "", {{"Location", request.path + "?signed=1"}}};
    return {name == package ? package_status.load() : 200, folder.read(name)};
  }

  Outcome push() {
    return github.run("push", {{"ref", "refs/heads/main"}}, "main",
                      github.history.git("rev-parse main"));
  }

  // Runs the action, and says which package's program it put on the PATH.
  std::string origin() {
    github.push();
    return folder.read(lines_of(folder.read("path")).back() + "/../origin");
  }

  FakeGitHub github;
  const Workspace& folder = github.folder;
  std::string package;
  std::atomic<int> package_status = 200;
  LoopbackServer site{[this](const Request& request) { return serve(request); }};
};

TEST_CASE("the action takes its release's package once, and sends no token for it") {
  if (!can_run_action()) return;
  InstallJob job;
  CHECK(job.origin() == "released");
  CHECK_FALSE(std::filesystem::exists(job.folder.path("seen")));
  const std::vector<Request> requests = job.site.requests();
  for (const Request& request : requests) CHECK_FALSE(request.headers.contains("authorization"));
  CHECK(job.origin() == "released");
  CHECK(job.site.requests().size() == requests.size());
}

TEST_CASE("the action builds sizediff where no release has a package of its source and machine") {
  if (!can_run_action()) return;
  InstallJob job;
  SUBCASE("no release") { job.folder.must_run("rm -r org"); }
  SUBCASE("source that changed since") { job.folder.write("action/src/new.cpp", ""); }
  SUBCASE("an action in the job's checkout") { job.github.inputs["github.action_repository"] = ""; }
  SUBCASE("another processor's") {
    job.folder.must_run(
        fmt::format("mv {} {}/sizediff-1.2.3-linux-vax.tar.gz", job.package, InstallJob::kRelease));
    job.write_checksums();
  }
  CHECK_FALSE(has(job.push().out, "::warning"));
  CHECK(job.origin() == "built");
}

TEST_CASE("the action builds sizediff, with a warning, in place of a bad download") {
  if (!can_run_action()) return;
  InstallJob job;
  SUBCASE("cut short") { job.folder.must_run("truncate -s -4 " + job.package); }
  SUBCASE("whole but another") { job.folder.must_run("cp given.tar.gz " + job.package); }
  SUBCASE("dropped") { job.package_status = Reply::kDrop; }
  SUBCASE("cut short before it was summed") {
    job.folder.must_run("truncate -s -4 " + job.package);
    job.write_checksums();
  }
  SUBCASE("of a program that does not run here") {
    job.folder.must_run("ln -sf \"$(type -P false)\" released/bin/sizediff && tar -czf " +
                        job.package + " released");
    job.write_checksums();
  }
  CHECK(has(job.push().out, "::warning title=sizediff::" + job.site.url()));
  CHECK(job.origin() == "built");
}

TEST_CASE("a package that the action is given serves that step alone, and only if it is whole") {
  if (!can_run_action()) return;
  InstallJob job;
  job.github.inputs["inputs.sizediff"] = job.site.url() + "/given.tar.gz";
  CHECK(job.origin() == "given");
  job.folder.must_run("truncate -s -4 given.tar.gz");
  CHECK(job.push().status != 0);
  job.github.inputs["inputs.sizediff"] = "";
  CHECK(job.origin() == "released");
}

TEST_CASE("the action builds sizediff without the job's variables, and caches it by its source") {
  if (!can_run_action()) return;
  InstallJob job;
  job.folder.must_run("rm -r org");
  for (const char* name :
       {"CC", "CXX", "LDFLAGS", "BUILD", "DEPS", "CMAKE_TOOLCHAIN_FILE", "CPATH"}) {
    job.github.job_variables[name] = "for-firmware";
  }
  CHECK(job.origin() == "built");
  CHECK_FALSE(has(job.folder.read("seen"), "for-firmware"));
  CHECK(has(job.folder.read("seen"), "no_proxy=127.0.0.1"));
  const std::string key = job.github.context.at("steps.plan.outputs.cache-key");
  job.folder.write("action/src/new.cpp", "");
  job.github.push();
  CHECK(job.github.context.at("steps.plan.outputs.cache-key") != key);
}

}  // namespace
}  // namespace sizediff::test
