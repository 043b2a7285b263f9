// A trace that is taken from a copy must be the one that tracing the function itself gives.
#include "code/sharing/shared_traces.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>
#include <set>
#include <tuple>

#include "attribute/program.h"
#include "read/read_build.h"
#include "support/fixture.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

struct Traced {
  Traced(const std::string& path, SharedTraces* shared)
      : files(open_build({path}, InputFile::open(path))),
        image(read_image(files, {})),
        memory(image),
        rulebook(open_rulebook(image, image.symbols, load_rules())),
        layout(lay_out(memory, Placements(image), image.symbols, image.unwound_ranges)),
        names(read_names(image, layout, *rulebook)),
        code(trace_code(memory, layout, *rulebook, names, shared)) {}

  BuildFiles files;
  Image image;
  Memory memory;
  std::unique_ptr<Rulebook> rulebook;
  Layout layout;
  EntityNames names;
  CodeGraph code;
};

std::vector<std::uint64_t> contents_of(const FunctionTrace& trace) {
  std::vector<std::uint64_t> all = {trace.hash, trace.numbers_hash, trace.undecoded,
                                    trace.always_fails};
  const auto add = [&](auto... fields) {
    (all.push_back(static_cast<std::uint64_t>(fields)), ...);
  };
  for (const Zone& it : trace.zones)
    add(it.hash, it.size, it.path, it.dispatches, it.error, it.data);
  for (const ZoneSpan& it : trace.spans) add(it.address, it.size, it.zone, it.starts_error_block);
  for (const CodeReference& it : trace.references) add(it.target, it.entity, it.zone, it.access);
  for (const CasePath& it : trace.paths) add(it.values, it.outer, it.in_switch);
  for (const std::uint8_t it : trace.varying) add(it);
  if (trace.unoutlined != nullptr) {
    add(trace.unoutlined->hash);
    for (const Address it : trace.unoutlined->targets) add(it);
  }
  for (const Switch& it : trace.switches) {
    add(it.live, it.own, it.guarded, it.promoted, it.failing, it.field, it.within, it.width,
        it.case_count, it.fallback, it.message, it.on_argument);
  }
  return all;
}

std::set<std::tuple<Address, Index, Index>> sites_of(const CodeGraph& code) {
  std::set<std::tuple<Address, Index, Index>> sites;
  for (const auto& storage : code.storage) {
    if (!storage) continue;
    for (const CodeSite& it : storage->sites) sites.emplace(it.address, it.from, it.to);
  }
  return sites;
}

// Returns the share of the last build's code whose traces are those of other functions.
double check_sharing(const std::vector<std::string>& paths) {
  SharedTraces shared;
  std::set<const Zone*> met;
  double share = 0;
  for (const std::string& path : paths) {
    const Traced alone(path, nullptr);
    const Traced sharing(path, &shared);
    CHECK(sharing.code.behaviours == alone.code.behaviours);
    CHECK(sharing.code.nameless_log == alone.code.nameless_log);
    CHECK(sites_of(sharing.code) == sites_of(alone.code));
    double all = 0;
    double taken = 0;
    for (Index entity = 0; entity < alone.code.functions.size(); ++entity) {
      const FunctionTrace& trace = sharing.code.functions[entity];
      INFO(path, ": ", alone.layout.entities[entity].name);
      REQUIRE(contents_of(trace) == contents_of(alone.code.functions[entity]));
      const bool is_taken = !met.insert(trace.zones.begin()).second;
      for (const Zone& zone : trace.zones) {
        all += zone.size;
        taken += is_taken ? zone.size : 0;
      }
    }
    share = taken / all;
  }
  return share;
}

// Functions of a few shapes. Those of one shape have the same instructions, and differ in what
// their addresses lead to. The compiler is not told that `dies` aborts.
std::string near_copies(unsigned seed) {
  std::mt19937 random(seed);
  const auto one_of = [&](std::vector<std::string> choices) {
    return choices[random() % choices.size()];
  };
  std::string source = R"(
    #define APART __attribute__((noipa))
    extern "C" void abort_unannounced() asm("abort");
    namespace executorch { APART int sign() { return 1; } }
    static volatile int sink;
    static signed char first, second;
    APART static void dies(const char*, int) { while (sink) sink = 1; abort_unannounced(); }
    APART static void works(const char*, int line) { while (sink) sink = line; }
    APART static void helps(const char*, int line) { while (sink) sink = -line; }
    template <int N> APART static void work() { while (sink) sink = N; }
    void set(int value) { first = second = value; }
  )";
  for (int i = 0; i < 120; ++i) {
    const std::string call = fmt::format(
        R"({}("{}", {});)", one_of({"dies", "works", "helps"}),
        one_of({"Check failed (size)", "Unhandled dtype %s for %s", "all is well here"}),
        one_of({"11", "407"}));
    const std::string cases = one_of({"3, 5, 6, 4", "3, 6, 5, 4", "4, 5, 3, 6"});
    const std::string shape = one_of(
        {fmt::format("if (x == 7) {{ {} sink = 2; }} else sink = 3;", call),
         fmt::format("CASES({}) default: {} }} sink = 9;", cases, call),
         fmt::format("if (first == 3) work<1>(); else if ({} == 6) work<2>(); else {} sink = 1;",
                     one_of({"first", "second"}), call)});
    source += fmt::format(R"(
      #define CASES(a, b, c, d) switch (x) {{ case 0: work<0>(); break; case 1: work<1>(); break; \
        case a: work<3>(); break; case b: work<4>(); break; case c: work<5>(); break; \
        case d: work<6>(); break;
      namespace torch::executor::native {{ APART void op{}_out(signed char x) {{ {} }} }}
    )",
                          i, shape);
  }
  return source;
}

}  // namespace

TEST_CASE("near copies share a trace only where their callees, strings and tables agree") {
  for (const std::string target : {"host", "aarch64"}) {
    if (!can_build_for(target)) continue;
    const Workspace workspace;
    for (const unsigned seed : {1, 2}) {
      workspace.write("copies.cpp", near_copies(seed));
      workspace.must_run(
          fmt::format("{0}g++ -std=c++17 -g -O2 -fPIC -shared copies.cpp -o {1}.so && "
                      "{0}strip {1}.so -o {1}-stripped.so",
                      tool_prefix(target), seed));
    }
    INFO(target);
    CHECK(check_sharing({workspace.path("1.so"), workspace.path("2.so")}) > 0.5);
    CHECK(check_sharing({workspace.path("1-stripped.so"), workspace.path("2-stripped.so")}) > 0.5);
  }
}

TEST_CASE("code that Clang has outlined from has the traces that it has alone") {
  if (!can_build_for("aarch64") || !has_program("clang++")) return;
  const Workspace workspace;
  workspace.write("copies.cpp", near_copies(3));
  workspace.must_run(
      "clang++ --target=aarch64-linux-gnu -std=c++17 -Oz -fPIC -Dnoipa=noinline -c copies.cpp && "
      "aarch64-linux-gnu-g++ -shared copies.o -o named.so && aarch64-linux-gnu-strip named.so -o "
      "stripped.so");
  REQUIRE(workspace.must_run("nm named.so").find("OUTLINED_FUNCTION") != std::string::npos);
  for (const char* name : {"named.so", "stripped.so"}) {
    CHECK(check_sharing({workspace.path(name), workspace.path(name)}) >
          check_sharing({workspace.path(name)}));
  }
}

TEST_CASE("two builds of the fixture share traces, and each has those that it has alone") {
  for (const std::string target : {"host", "aarch64"}) {
    if (!can_build_for(target)) continue;
    INFO(target);
    const std::string settings = target == "host" ? "" : "TARGET=" + target;
    const std::string selective = build_fixture(settings + " SELECT_DTYPES=1").elf;
    CHECK(check_sharing({build_fixture(settings).elf, selective}) > check_sharing({selective}));
  }
}

TEST_CASE("the C++ library has the traces that it has alone when it is read a second time") {
  const Workspace workspace;
  workspace.must_run("cp $(g++ -print-file-name=libstdc++.so.6) library.so");
  CHECK(check_sharing({workspace.path("library.so"), workspace.path("library.so")}) > 0.8);
}

}  // namespace sizediff::test
