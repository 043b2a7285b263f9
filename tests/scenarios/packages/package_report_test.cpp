#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>

#include "small_app.h"
#include "support/text.h"

namespace sizediff::test {
namespace {

using nlohmann::json;

std::ptrdiff_t lines_with(const std::string& text, std::string_view part) {
  return std::ranges::count_if(lines_of(text),
                               [&](const std::string& it) { return has(it, part); });
}

TEST_CASE("every kind of package adds up to its size, its files' sizes and what `size` counts") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  const std::int64_t unpacked = app.number("find new -type f -exec cat {} + | wc -c");
  const std::int64_t load = app.number(
      "llvm-size -A new/jni/*/*.so | awk '$3 > 0 && !/relro_padding/ {s += $2} END {print s}'");
  for (const std::string name :
       {"a.aar", "a.tar", "a.tar.gz", "a.tar.bz2", "a.tar.xz", "a.tar.zst"}) {
    INFO(name);
    app.pack("new", name);
    const json report = app.report("show " + name + " --measure download");
    CHECK(sum_of(report["rows"], "bytes") == app.number("wc -c <" + name));
    CHECK(report["build"]["totals"]["file"] == unpacked);
    CHECK(report["build"]["totals"]["load"] == load);
    CHECK(entry(report["files"], "path", "assets/größe.txt")["totals"]["file"] == 4);
  }
  const json folder = app.report("show new");
  CHECK(sum_of(folder["rows"], "bytes") == unpacked);
  CHECK(folder["build"]["totals"]["download"].is_null());
  CHECK(app.run("sizediff show new --measure download").status == 2);
  CHECK(json::parse(app.must_run("sizediff show - --format json <a.tar.gz"))["rows"] ==
        app.report("show a.tar.gz")["rows"]);
}

TEST_CASE("a file's download is its compressed size, or in a tar file nearly so") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  app.pack("new", "a.apk");
  // Written to a pipe, each file's sizes follow its data.
  app.must_run(R"(cd new && python3 -c '
import glob, sys, zipfile
with zipfile.ZipFile(sys.stdout.buffer, "w") as out:
    for i, name in enumerate(sorted(glob.glob("**/*.*", recursive=True))):
        out.write(name, compress_type=8 * (i % 2))' | cat >../piped.zip)");
  for (const std::string name : {"a.apk", "piped.zip"}) {
    const json sizes =
        json::parse(app.must_run("python3 -c 'import json, sys, zipfile; "
                                 "print(json.dumps({i.filename: i.compress_size for i "
                                 "in zipfile.ZipFile(sys.argv[1]).infolist() if i.file_size}))' " +
                                 name));
    const json rows = app.report("show " + name + " --measure download")["rows"];
    REQUIRE(sizes.size() == 7);
    for (const auto& [path, size] : sizes.items())
      CHECK(entry(rows, "path", path)["bytes"] == size);
  }
  app.pack("new", "a.tar.gz");
  const json rows = app.report("show a.tar.gz --measure download")["rows"];
  CHECK(entry(rows, "path", "assets/model.bin")["bytes"] > 53'000 * 0.8);
  CHECK(entry(rows, "path", "assets/words.txt")["bytes"] < 60'000 * 0.15);
}

TEST_CASE("a report leads with the files that changed, and gives four ABIs' reason once") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  for (const std::string abi : {"armeabi-v7a", "x86"}) {
    app.link(abi, "core.c", "old/jni/" + abi + "/libcore.so");
    app.link(abi, "core.c", "new/jni/" + abi + "/libcore.so", "-DNEW");
  }
  app.pack("old", "old.aar");
  app.pack("new", "new.aar");
  app.must_run("sizediff old.aar new.aar -o r.txt -o r.md -o r.json -o r.csv -o r.html");
  const std::string text = app.read("r.txt");
  INFO(text);
  CHECK(has(text, "6 of 9 files changed"));
  CHECK(text.find("assets/model.bin") < text.find("lookup_table"));
  CHECK(lines_with(text, "lookup_table") == 1);
  CHECK(has(text, "No one device loads all of this"));
  CHECK(lines_of(text).size() <= 40);
  const std::string markdown = app.read("r.md");
  CHECK(lines_with(markdown.substr(0, markdown.find("<details>")), "lookup_table") == 1);
  CHECK(has(markdown, "No one device loads all of this"));
  CHECK(has(app.must_run("sizediff comment r.json --dry-run"),
            markdown.substr(0, markdown.find("<details>"))));

  for (const std::string measure : {"load", "ram", "file", "stripped", "download"}) {
    const json report = app.report("old.aar new.aar --measure " + measure);
    const std::int64_t delta = report["new"]["totals"][measure].get<std::int64_t>() -
                               report["old"]["totals"][measure].get<std::int64_t>();
    CHECK(sum_of(report["rows"], "delta") == delta);
    CHECK(sum_of(report["findings"], "delta") == delta);
  }
  CHECK(entry(json::parse(app.read("r.json"))["findings"], "kind", "file-added")["delta"] == 500);

  const json one =
      app.report("old.aar new.aar --measure load --by symbol --filter architecture=armeabi-v7a");
  CHECK(entry(one["rows"], "symbol", "lookup_table")["delta"] >= kTableSize);
  CHECK(entry(one["rows"], "symbol", "lookup_table")["delta"] < kTableSize * 1.01);
}

TEST_CASE("two ABIs that grew for different reasons each give theirs") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  app.link("x86_64", "core.c", "new/jni/x86_64/libcore.so", "-DNEW -Dlookup_table=other_table");
  const std::string text = app.must_run("sizediff old new");
  CHECK(has(text, "lookup_table"));
  CHECK(has(text, "other_table"));
}

TEST_CASE("a change that is spread over many small functions is told by their namespace") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  std::string source = "namespace parser::detail {\n";
  for (int i = 0; i < 300; ++i)
    source += fmt::format("int f{0}(int x) {{ return x * {0}77 + 1; }}\n", i);
  app.write("parser.cpp", source + "}");
  app.link("x86_64", "core.c parser.cpp", "new/jni/x86_64/libcore.so");
  CHECK(has(app.must_run("sizediff old new"), "by namespace: parser (+"));
}

TEST_CASE("an ABI that only one package has is a finding of its own") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  app.link("x86", "core.c", "new/jni/x86/libcore.so");
  const std::int64_t size = app.number("wc -c <new/jni/x86/libcore.so");
  CHECK(entry(app.report("old new")["findings"], "kind", "architecture-added")["delta"] == size);
  const json back = app.report("new old --by architecture");
  CHECK(entry(back["findings"], "kind", "architecture-removed")["delta"] == -size);
  CHECK(entry(back["findings"], "kind", "file-removed")["delta"] == -500);
  CHECK(entry(back["rows"], "architecture", "x86")["delta"] == -size);
  CHECK(app.report("show new/jni/x86/libcore.so --by architecture")["rows"][0]["architecture"] ==
        "x86");
}

TEST_CASE("an unchanged binary is analysed only where the rows need it, and then once") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  app.must_run("rm {old,new}/jni/*/libcore.so");
  CHECK_FALSE(has(app.warnings_of("sizediff old new --timings"), "attribute"));
  const Outcome inside = app.run("sizediff old new --by symbol --format json --timings");
  const Outcome alone = app.run("sizediff show new/jni/arm64-v8a/libsame.so --timings");
  CHECK(lines_with(alone.err, "attribute") > 0);
  CHECK(lines_with(inside.err, "attribute") == lines_with(alone.err, "attribute"));
  const json row = entry(json::parse(inside.out)["rows"], "symbol", "helper");
  CHECK(row["old"] == row["new"]);
}

TEST_CASE("a library that is renamed and changed is still compared with itself") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  app.must_run(
      "mv new/jni/x86_64/lib{core,engine}.so && mv new/jni/arm64-v8a/libcore.so{,.2.1} && "
      "mv new/assets/words.txt new/dictionary && mkdir a b && mv old a/app-1.9 && mv new "
      "b/app-2.0");
  const json report = app.report("a b");
  CHECK(entry(report["findings"], "kind", "file-added")["delta"] == 500);
  CHECK(entry(report["files"], "path", "app-2.0/jni/x86_64/libengine.so")["old_path"] ==
        "app-1.9/jni/x86_64/libcore.so");
  CHECK(entry(report["files"], "path", "app-2.0/dictionary")["status"] == "same");
  CHECK(entry(report["findings"], "kind", "symbols-added")["delta"] >= 2 * kTableSize);
}

TEST_CASE("a binary in a nested package finds the map and the debug file beside it, in any order") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  app.write("hidden.c",
            "static const char secret[3000] = {1};\nconst char* get(int i) { return secret + i; }");
  app.link("x86_64", "hidden.c", "lib/x.so", "-g -Wl,--build-id");
  app.link("x86_64", "-c core.c", "core.o");
  app.link("x86_64", "core.o", "lib/y.so", "-Wl,-Map=lib/y.map");
  app.must_run(
      "cd lib && llvm-objcopy --only-keep-debug x.so x.so.debug && llvm-strip x.so y.so && "
      "mkdir ../outer && tar czf ../outer/inner.tgz y.map x.so.debug y.so x.so");
  app.pack("old/assets", "outer/data.jar");
  app.pack("outer", "outer.zip");
  const json rows = app.report("show outer.zip --by path,object,symbol")["rows"];
  CHECK(entry(rows, "symbol", "secret")["path"] == "inner.tgz/x.so");
  CHECK(entry(rows, "symbol", "first")["object"] == "core.o");
  CHECK(entry(rows, "path", "inner.tgz/x.so.debug")["bytes"] ==
        app.number("wc -c <lib/x.so.debug"));
  CHECK(entry(rows, "path", "data.jar")["bytes"] == app.number("wc -c <outer/data.jar"));
  CHECK(sum_of(app.report("show outer.zip --measure download")["rows"], "bytes") ==
        app.number("wc -c <outer.zip"));
  CHECK(has(app.must_run("sizediff why outer.zip/inner.tgz/x.so secret"), "get"));
  CHECK(app.report("why outer.zip secret")["build"]["path"] == "outer.zip/inner.tgz/x.so");
}

TEST_CASE("no link is followed out of a folder") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  app.link("x86_64", "-c core.c", "core.o");
  app.link("x86_64", "core.o", "top/y.so", "-Wl,-Map=y.map");
  app.must_run(
      "ln -s ../y.map ../new ../new/jni/x86_64/libcore.so top/ && ln -s . top/loop && mkfifo "
      "top/pipe");
  const json report = app.report("show top --by path,object");
  CHECK(report["build"]["totals"]["file"] == app.number("wc -c <top/y.so"));
  CHECK_FALSE(has(report["rows"].dump(), "core.o"));
  CHECK(has(report["warnings"].dump(), "outward link: 3"));
}

TEST_CASE("the snapshot of a package gives the same report, wherever the package lay") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  app.must_run("mv new/jni/x86_64/lib{core,engine}.so");
  app.pack("old", "old.aar");
  app.pack("new", "new.aar");
  app.must_run(
      "mkdir far && cp old.aar far && sizediff snapshot old.aar -o a && "
      "sizediff snapshot far/old.aar -o b && cmp a b");
  for (const std::string options : {"--measure download", "--by path,symbol"}) {
    const json direct = app.report("old.aar new.aar " + options);
    const json stored = app.report("a new.aar " + options);
    for (const char* key : {"rows", "findings", "files", "delta"})
      CHECK(stored[key] == direct[key]);
  }
}

TEST_CASE("a package is compared only with a package, and takes no map") {
  if (!SmallApp::is_possible()) return;
  const SmallApp app;
  app.pack("old", "old.aar");
  CHECK(has(app.run("sizediff old.aar new/jni/x86_64/libcore.so").err, "old.aar/PATH"));
  CHECK(has(app.run("sizediff show old.aar --map core.c").err, "beside its binaries"));
  CHECK(has(app.run("sizediff show old.aar/libcore.so").err, "jni/x86_64/libcore.so"));
  CHECK(app.report("old.aar/jni/x86_64/libcore.so new/jni/x86_64/libcore.so")["delta"] >=
        kTableSize);
}

}  // namespace
}  // namespace sizediff::test
