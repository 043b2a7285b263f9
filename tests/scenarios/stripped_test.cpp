// What reports say of functions that have no name, and of objects that are not linked.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>

#include "ledger/shipped_runtimes.h"
#include "support/fixture.h"

#include "support/workspace.h"

namespace sizediff::test {
namespace {

// Each GROW is that many bytes in the new build only.
constexpr const char* kLibrary = R"(
#define GROW(bytes) asm volatile(".skip %c0, 0x90" ::"i"(NEW ? (bytes) : 0))
#define APART __attribute__((noipa))
#define EXPORTED extern "C" __attribute__((visibility("default")))
const void* volatile sink;
namespace media {
struct Codec { virtual int decode(int) const = 0; };
APART int unpack(int x) { GROW(3000); return x * 3; }
struct Opus : Codec { int decode(int x) const override { GROW(1000); return unpack(x) + 1; } };
struct Flac : Codec { int decode(int x) const override { return x * 5; } };
}
APART int parse_header(int x) { sink = "/home/ci/src/io/parser.cc:12: bad header"; GROW(500); return x; }
APART int parse_body(int x) { sink = "/home/ci/src/io/parser.cc"; GROW(1500); return x + 2; }
APART int resample(int x) { GROW(700); return x * 7; }
APART int for_all(int x) { GROW(300); return x * 9; }
EXPORTED int play(int x) { return resample(x) + parse_header(x) + for_all(x); }
EXPORTED int probe(int x) {
  static media::Opus opus;
  static media::Flac flac;
  sink = x ? static_cast<media::Codec*>(&opus) : &flac;
  return parse_body(x) + for_all(x);
}
)";

void build_libraries(const Workspace& work) {
  work.write("a.cpp", kLibrary);
  work.must_run(
      "for v in 0 1; do g++ -Os -DNEW=$v -shared -fPIC -fvisibility=hidden a.cpp -o named$v.so && "
      "strip -o $v.so named$v.so; done");
}

std::map<std::string, std::int64_t> items_of(const nlohmann::json& report) {
  std::map<std::string, std::int64_t> items;
  for (const nlohmann::json& finding : report["findings"]) {
    if (finding["kind"] == "layout") continue;
    for (const nlohmann::json& item : finding["evidence"])
      items[item["text"]] += item.value("bytes", 0);
  }
  return items;
}

}  // namespace

TEST_CASE("findings group nameless functions by their class, source file or exported caller") {
  const Workspace work;
  build_libraries(work);
  std::map<std::string, std::int64_t> items = items_of(work.report("0.so 1.so"));
  INFO(nlohmann::json(items).dump());
  // Unwind entries grow by a few bytes with their functions.
  const auto is_about = [&](const std::string& text, std::int64_t planted) {
    return std::abs(items[text] - planted) <= 16;
  };
  CHECK(is_about("2 functions in or under class media::Opus (inferred)", 4000));
  CHECK(is_about("2 functions in or under io/parser.cc (inferred)", 2000));
  CHECK(is_about("a function under play (inferred)", 700));
  // Two exports call the last, so it has only its address.
  const std::string address = work.must_run("nm named1.so | awk '/for_all/ {printf \"%s\", $1}'");
  CHECK(is_about(fmt::format("the function at {:#x}", std::stoull(address, nullptr, 16)), 300));

  CHECK(work.must_run("sizediff show 1.so --by symbol").find("inferred") == std::string::npos);

  work.must_run("sizediff snapshot 0.so -o 0.snapshot && sizediff snapshot 1.so -o 1.snapshot");
  CHECK(items_of(work.report("0.snapshot 1.snapshot")) == items_of(work.report("0.so 1.so")));
}

TEST_CASE(
    "the symbols in .gnu_debugdata name a stripped file's functions, and prove nothing of its "
    "data") {
  if (!has_program("xz")) return;
  const Workspace work;
  build_libraries(work);
  // As GDB's manual makes it.
  work.must_run(
      "for v in 0 1; do nm named$v.so | awk '$2 == \"t\" {print $3}' >keep && "
      "objcopy --only-keep-debug named$v.so debug && objcopy -S --keep-symbols=keep debug mini$v "
      "&& "
      "xz mini$v && objcopy --add-section .gnu_debugdata=mini$v.xz $v.so mini$v.so; done");
  std::map<std::string, std::int64_t> items = items_of(work.report("mini0.so mini1.so"));
  INFO(nlohmann::json(items).dump());
  CHECK(items["media::unpack(int)"] == doctest::Approx(3000).epsilon(0.01));
  CHECK(items["for_all(int)"] == doctest::Approx(300).epsilon(0.05));

  CHECK(work.report("named1.so mini1.so")["findings"].empty());
  CHECK(work.report("1.so mini1.so")["findings"].empty());
  work.must_run(
      "sizediff snapshot named1.so -o full.snapshot && sizediff snapshot mini1.so -o "
      "mini.snapshot");
  CHECK(work.report("full.snapshot mini1.so")["findings"].empty());
  CHECK(work.report("mini.snapshot named1.so")["findings"].empty());

  work.write("budget.yaml", "forbid:\n  - symbol: sink\n");
  CHECK(work.run("sizediff show named1.so --budget budget.yaml").status == 1);
  const Outcome gate = work.run("sizediff show mini1.so --budget budget.yaml");
  CHECK(gate.status == 2);
  CHECK(gate.err.find("may leave out its variables") != std::string::npos);

  for (const char* damage :
       {"head -c 200 mini1.xz", "echo text | xz", "head -c 300M /dev/zero | gzip -1"}) {
    work.must_run(
        fmt::format("{} >bad && objcopy --add-section .gnu_debugdata=bad 1.so bad.so", damage));
    const Outcome outcome = work.run("sizediff show bad.so");
    CHECK(outcome.status == 0);
    CHECK(outcome.err.find(".gnu_debugdata, which is damaged or") != std::string::npos);
  }
}

TEST_CASE("an operator is new in a stripped library only if the old one would have shown it") {
  const Workspace work;
  work.write("all.cpp", like_onnx_runtime().source);
  // In hidden.so nothing marks the builders.
  work.must_run(
      "grep -v 'KERNEL(BiasAdd\\|Provider_BiasAdd' all.cpp >fewer.cpp && "
      "sed 's/CPUExecution/Other/; s/\"T\"/\"U\"/' all.cpp >hidden.cpp && for x in all fewer "
      "hidden; "
      "do g++ -O2 -s -shared -fPIC -fno-rtti -fvisibility=hidden $x.cpp -o $x.so; done");
  const auto added_since = [&](const std::string& old_build) {
    std::vector<std::string> added;
    const nlohmann::json report = work.report(old_build + " all.so");
    for (const nlohmann::json& finding : report["findings"]) {
      if (finding["kind"] != "operator-added") continue;
      for (const nlohmann::json& item : finding["evidence"]) added.push_back(item["text"]);
    }
    return added;
  };
  CHECK(added_since("fewer.so") == std::vector<std::string>{"BiasAdd"});
  CHECK(work.must_run("sizediff show hidden.so --by operator").find("LSTM") == std::string::npos);
  CHECK(added_since("hidden.so").empty());
}

TEST_CASE("a static library is no different from its quick snapshot") {
  const Workspace work;
  work.must_run(
      fmt::format("cp {}/libportable_kernels.a x.a", shell_quoted(build_fixture().objects)));
  work.must_run("sizediff snapshot --quick x.a -o x.snapshot");
  const nlohmann::json report = work.report("x.snapshot x.a --by operator,dtype,role,symbol");
  CHECK(report["findings"].empty());
  CHECK(!report["rows"].empty());
  for (const nlohmann::json& row : report["rows"]) CHECK(row["delta"] == 0);
}

}  // namespace sizediff::test
