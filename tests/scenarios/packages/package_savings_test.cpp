// Each saving is held against the package with the change made.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "small_app.h"
#include "support/text.h"

namespace sizediff::test {
namespace {

using nlohmann::json;

void check_within(const json& promise, std::int64_t saved) {
  INFO(promise.dump());
  CHECK(promise["low"] <= saved);
  CHECK(promise["high"] >= saved);
}

std::int64_t size_of(const SmallApp& app, const std::string& folder) {
  return app.number("find " + folder + " -type f -exec cat {} + | wc -c");
}

TEST_CASE(
    "stripping, a second copy and an emulator's ABI save what is promised, alone and together") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  for (const std::string abi : {"arm64-v8a", "x86_64"}) {
    app.link(abi, "core.c", "new/jni/" + abi + "/libcore.so", "-DNEW -g3 -fdebug-macro");
  }
  app.must_run("cp new/jni/arm64-v8a/libcore.so new/assets/copy.so");
  app.pack("new", "new.aar");
  const json plan = app.report("savings new.aar");
  const json packed = app.report("savings new.aar --measure download");
  const std::pair<std::string, std::string> changes[] = {
      {"unstripped", "llvm-strip $(find . -name '*.so')"},
      {"duplicate-files", "rm assets/copy.so"},
      {"unshipped-slices", "rm -r jni/x86_64"}};
  app.must_run("cp -r new all");
  for (const auto& [kind, command] : changes) {
    const std::string about = kind;
    INFO(about);
    app.must_run(fmt::format(
        "rm -rf one one.aar && cp -r new one && (cd one && {0}) && cd all && {0}", command));
    check_within(entry(plan["savings"], "kind", kind), size_of(app, "new") - size_of(app, "one"));
    app.pack("one", "one.aar");
    if (kind == "unstripped") continue;
    check_within(entry(packed["savings"], "kind", kind),
                 app.number("wc -c <new.aar") - app.number("wc -c <one.aar"));
  }
  REQUIRE(plan["savings"].size() == 3);
  check_within(plan["together"], size_of(app, "new") - size_of(app, "all"));
}

TEST_CASE("what is much to a small binary is not offered for a large package") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  app.must_run("rm -r new/jni/x86_64 && truncate -s 5M new/assets/video");
  CHECK(has(app.report("savings new/jni")["savings"].dump(), "unstripped"));
  const json plan = app.report("savings new");
  CHECK(plan["savings"].empty());
  CHECK(plan["together"]["high"] == 0);
}

TEST_CASE("a package for x86 alone has no ABI to spare") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  app.must_run("rm -r new/jni/arm64-v8a && touch new/AndroidManifest.xml");
  CHECK_FALSE(has(app.report("savings new")["savings"].dump(), "unshipped-slices"));
}

TEST_CASE("the C++ runtime in two libraries costs what linking them as one saves") {
  const Workspace work;
  for (const std::string name : {"a", "b"}) {
    work.write(name + ".cpp", fmt::format("void {}(int x) {{ if (x) throw x; }}", name));
  }
  work.must_run(
      "g++ -O1 -fPIC -c a.cpp b.cpp && mkdir two hidden && link='g++ -shared -static-libstdc++ -s' "
      "&& "
      "$link a.o b.o -o one.so && for n in a b; do $link $n.o -o two/lib$n.so && "
      "$link -Wl,--exclude-libs,ALL $n.o -o hidden/lib$n.so; done");
  const std::int64_t saved =
      std::stoll(work.must_run("cat two/* | wc -c")) - std::stoll(work.must_run("wc -c <one.so"));
  const json promise = entry(work.report("savings two")["savings"], "kind", "duplicate-files");
  check_within(promise, saved);
  CHECK(promise["bytes"] > saved / 2);
  CHECK(has(work.must_run("sizediff savings hidden"), "C++ runtime"));
  work.must_run("rm two/libb.so");
  CHECK_FALSE(has(work.report("savings two")["savings"].dump(), "duplicate-files"));
}

}  // namespace
}  // namespace sizediff::test
