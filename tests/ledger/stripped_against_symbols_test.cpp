// What a stripped library keeps of the operators that its symbols give. The copy is made by
// `strip`, and the two are compared operator by operator, and in their code address by address.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "attribute/operator_seeds.h"
#include "rules/operator_spellings.h"
#include "shipped_runtimes.h"
#include "support/analysis.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

using BytesByName = std::map<std::string, std::int64_t>;

// Empty for [none] and [shared]. "Mfcc" is registered by Register_MFCC.
std::string operator_of(const Ledger& ledger, const Piece& piece) {
  const Text op = ledger.labels[piece.label].op;
  return is_named(op) ? letters_of(ledger.texts[op]) : "";
}

BytesByName bytes_by_operator(const Ledger& ledger) {
  BytesByName bytes;
  for (const Piece& piece : ledger.pieces) {
    bytes[operator_of(ledger, piece)] += ledger.size_in(piece, Measure::Load);
  }
  bytes.erase("");
  return bytes;
}

struct Score {
  std::int64_t whole = 0;
  std::int64_t kept = 0;
  std::int64_t wrong = 0;
  // By what symbols say and what the copy says.
  BytesByName mistakes;
  BytesByName losses;
};

Score score_totals(const Ledger& named, const Ledger& stripped) {
  BytesByName given = bytes_by_operator(stripped);
  Score score;
  int well_kept = 0;
  const BytesByName truth = bytes_by_operator(named);
  for (const auto& [op, bytes] : truth) {
    const std::int64_t kept = std::min(bytes, given[op]);
    score.whole += bytes;
    score.kept += kept;
    score.losses[op] = bytes - kept;
    well_kept += kept * 100 >= bytes * 60 ? 1 : 0;
    given[op] -= kept;
  }
  for (const auto& [op, bytes] : given) score.wrong += score.mistakes[op] = bytes;
  fmt::print("{} of {} operators keep 60% or more\n", well_kept, truth.size());
  return score;
}

std::vector<CodeSpan> sorted_spans(const Ledger& ledger) {
  std::vector<CodeSpan> spans = ledger.code_spans;
  std::ranges::sort(spans, {}, &CodeSpan::address);
  return spans;
}

Score score_code(const Ledger& named, const Ledger& stripped) {
  const std::vector<CodeSpan> others = sorted_spans(stripped);
  Score score;
  for (const CodeSpan& span : named.code_spans) {
    const std::string op = operator_of(named, named.pieces[span.piece]);
    if (!op.empty()) score.whole += span.size;
    auto other = std::ranges::partition_point(
        others, [&](const CodeSpan& it) { return it.address + it.size <= span.address; });
    for (; other != others.end() && other->address < span.address + span.size; ++other) {
      const std::string given = operator_of(stripped, stripped.pieces[other->piece]);
      const auto bytes = static_cast<std::int64_t>(
          std::min(other->address + other->size, span.address + span.size) -
          std::max(other->address, span.address));
      if (given.empty()) continue;
      (given == op ? score.kept : score.wrong) += bytes;
      if (given != op) score.mistakes[(op.empty() ? "no one's" : op) + " as " + given] += bytes;
    }
  }
  return score;
}

void print_largest(std::string_view heading, const BytesByName& bytes) {
  constexpr std::size_t kShown = 12;
  std::vector<std::pair<std::int64_t, std::string>> order;
  for (const auto& [name, size] : bytes) {
    if (size > 0) order.emplace_back(-size, name);
  }
  std::ranges::sort(order);
  order.resize(std::min(order.size(), kShown));
  for (const auto& [size, name] : order) fmt::print("  {}: {} {}\n", heading, -size, name);
}

void check(std::string_view what, const Score& score) {
  REQUIRE(score.whole > 0);
  fmt::print("{}: of {} bytes, {:.1f}% are kept and {:.1f}% more go to a wrong operator\n", what,
             score.whole, 100.0 * score.kept / score.whole, 100.0 * score.wrong / score.whole);
  print_largest("lost", score.losses);
  print_largest("wrong", score.mistakes);
  CHECK(score.kept * 100 >= score.whole * 60);
  CHECK(score.wrong * 100 <= score.whole * 5);
}

void check_library(const std::string& path) {
  const Workspace workspace;
  workspace.must_run("strip -o stripped.so " + shell_quoted(path));
  const Ledger named = ledger_of({path});
  const Ledger stripped = ledger_of({workspace.path("stripped.so")});
  REQUIRE(named.provenance.detail.symbol_table);
  REQUIRE_FALSE(stripped.provenance.detail.symbol_table);
  check("operators' totals", score_totals(named, stripped));
  check("code, by address", score_code(named, stripped));
}

// Each operator's kernel has that many bytes planted in it, and a few hundred of its own.
void check_plants(const Workspace& workspace, const ShippedRuntime& runtime, bool finds_all) {
  constexpr std::int64_t kOwnBytes = 1500;
  BytesByName found = bytes_by_operator(ledger_of({workspace.path("stripped.so")}));
  for (const auto& plant : runtime.plants) {
    const std::string& op = plant.first;
    const std::int64_t planted = plant.second;
    INFO(op);
    const std::int64_t bytes = found[letters_of(op)];
    if (finds_all) CHECK(bytes >= planted);
    CHECK(bytes < planted + kOwnBytes);
    found.erase(letters_of(op));
  }
  CHECK(found == BytesByName());
}

// In stripped Arm code nothing shows where a function starts that is only pointed to by code.
void check_with_each_compiler(const ShippedRuntime& runtime, bool finds_all_on_arm) {
  const Workspace workspace;
  workspace.write("runtime.cpp", runtime.source);
  const std::string library = " -shared -fPIC -nostdlib -fvisibility=hidden -fno-exceptions";
  for (const std::string& compiler :
       {"g++ -O2" + library, "g++ -Os -fno-rtti" + library,
        "aarch64-linux-gnu-g++ -O3 -flto -fno-section-anchors" + library,
        "clang++ --target=aarch64-linux-android -fuse-ld=lld -Os -fno-rtti" + library,
        "clang++ --target=armv7a-linux-androideabi -mthumb -fuse-ld=lld -O2 -fno-rtti" + library,
        std::string("g++ -O2 -fno-pie -no-pie -rdynamic -fvisibility=hidden -DPROGRAM")}) {
    if (!has_program(compiler.substr(0, compiler.find(' '))) || !has_program("ld.lld")) continue;
    INFO(compiler);
    workspace.must_run(compiler + " -w -s runtime.cpp -o stripped.so");
    check_plants(workspace, runtime,
                 finds_all_on_arm || compiler.find("armv7a") == std::string::npos);
  }
}

}  // namespace

TEST_CASE("a stripped copy keeps the operators that symbols give") {
  // Any library for this machine that has its symbols.
  if (const char* path = std::getenv("SIZEDIFF_STRIPPED_CHECK")) return check_library(path);
  for (const ShippedRuntime& runtime : {like_onnx_runtime(), like_lite()}) {
    const Workspace workspace;
    workspace.write("runtime.cpp", runtime.source);
    workspace.must_run("g++ -O2 -shared -fPIC -fvisibility=hidden runtime.cpp -o named.so");
    check_library(workspace.path("named.so"));
  }
}

TEST_CASE("kernels that builders describe have their operators in a stripped file") {
  check_with_each_compiler(like_onnx_runtime(), false);
}

TEST_CASE("kernels that are registered by opcode have their operators in a stripped file") {
  check_with_each_compiler(like_lite(), true);
}

TEST_CASE("what Arm assembly seems to call when it is read as Thumb gives no operator") {
  if (!has_program("clang++") || !has_program("ld.lld")) return;
  // ADD has the assembly, two of whose halfwords spell a call to a helper of MUL's.
  ShippedRuntime runtime = like_lite();
  runtime.source.insert(runtime.source.find("#define KERNEL"), R"(
    extern "C" void in_arm();
    extern "C" APART void helper() { PLANT(5000); }
    asm(".pushsection .text.last, \"ax\"; .arm; .p2align 2;"
        ".type in_arm, %function; in_arm: .rept 64; vadd.f32 q0, q1, q2; .endr;"
        ".thumb; nop; nop; bl helper; .arm; .rept 64; vadd.f32 q0, q1, q2; .endr; bx lr; .thumb; .popsection");
  )");
  // Code counts as Thumb from the first export on.
  runtime.source.insert(runtime.source.find("struct TfLiteRegistration"),
                        "EXPORTED void first() {}");
  const std::string_view eval = "PLANT(bytes);";
  runtime.source.insert(runtime.source.find(eval) + eval.size(),
                        "if (bytes == 2000) in_arm(); if (bytes == 6000) helper(); PLANT(4);");
  runtime.plants["MUL"] += 5000;
  const Workspace workspace;
  workspace.write("runtime.cpp", runtime.source);
  workspace.must_run(
      "clang++ --target=armv7a-linux-androideabi -mthumb -fuse-ld=lld -O2 -shared -fPIC -nostdlib "
      "-fvisibility=hidden -fno-exceptions -s runtime.cpp -o stripped.so");
  CHECK(bytes_by_operator(ledger_of({workspace.path("stripped.so")}))["mul"] >=
        runtime.plants["MUL"]);
}

TEST_CASE("a stripped kernel has the dtype of its class") {
  const Workspace workspace;
  workspace.write("runtime.cpp", like_onnx_runtime().source);
  workspace.must_run("g++ -O2 -s -shared -fPIC -fvisibility=hidden runtime.cpp -o stripped.so");
  const Ledger ledger = ledger_of({workspace.path("stripped.so")});
  BytesByName by_dtype;
  for (const Piece& piece : ledger.pieces) {
    const Label& label = ledger.labels[piece.label];
    if (operator_of(ledger, piece) == "add" && label.dtype_evidence == LabelEvidence::TypeInfo) {
      by_dtype[std::string(ledger.texts[label.dtype])] += piece.size;
    }
  }
  CHECK(by_dtype.size() == 2);
  CHECK(by_dtype["float32"] / 4096 == sizeof(float));
  CHECK(by_dtype["int8"] / 4096 == sizeof(std::int8_t));
}

}  // namespace sizediff::test
