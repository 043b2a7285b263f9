// Switch recovery, checked against what the compiler recorded. sizediff gets the file without its
// debug info. addr2line says which calls were inlined at each address, and where one of them is a
// template over the element type, such as `data<float>()`, that is the dtype of the code.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "ledger/dimension.h"
#include "support/analysis.h"
#include "support/fixture.h"
#include "support/locations.h"
#include "support/text.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

// Empty unless the function is a template that kernels instantiate for the dtype of their case.
std::string dtype_in(const std::string& function, unsigned pointer_size) {
  static const std::vector<std::string> kTemplates = {"data", "apply_", "multiply", "to_compute_fn",
                                                      "compute_to_tensor_fn"};
  static const std::map<std::string, std::string> kTypes = {
      {"bool", "bool"},         {"unsigned char", "uint8"},
      {"signed char", "int8"},  {"short", "int16"},
      {"int", "int32"},         {"long long", "int64"},
      {"c10::Half", "float16"}, {"c10::BFloat16", "bfloat16"},
      {"float", "float32"},     {"double", "float64"}};
  const std::size_t open = function.find('<');
  const auto is_it = [&](const std::string& part) { return function.find(part) < open; };
  if (open == std::string::npos || std::none_of(kTemplates.begin(), kTemplates.end(), is_it))
    return "";
  std::string type = function.substr(open + 1, function.find_first_of(",>", open) - open - 1);
  // GCC's own names have `long int`.
  if (type.ends_with(" int")) type.resize(type.size() - 4);
  if (type == "long") return pointer_size == 8 ? "int64" : "int32";
  return kTypes.contains(type) ? kTypes.at(type) : "";
}

struct Record {
  // Of its outermost inlined call that has one.
  std::string dtype;
  std::string calls;
};

std::vector<Record> records_in(const std::string& listing, unsigned pointer_size) {
  std::vector<Record> records;
  // The innermost call comes first and the function itself last, whose name is no evidence here.
  std::string of_last_frame;
  for (const std::string& line : lines_of(listing)) {
    if (line.starts_with("0x")) {
      records.emplace_back();
    } else if (!of_last_frame.empty()) {
      records.back().dtype = of_last_frame;
    }
    records.back().calls += line.substr(line.find(' '));
    of_last_frame = dtype_in(line.substr(0, line.rfind(" at ")), pointer_size);
  }
  return records;
}

struct Agreement {
  int judged = 0;
  int agree = 0;
  int disagree = 0;
};

Agreement measure(const std::string& elf, const std::string& map, const std::string& target) {
  constexpr unsigned kStride = 4;
  const Workspace workspace;
  workspace.must_run(
      fmt::format("{}objcopy --strip-debug {} bare.elf", tool_prefix(target), shell_quoted(elf)));
  const Ledger ledger = ledger_of({workspace.path("bare.elf"), map});
  REQUIRE(ledger.provenance.detail.code);

  std::string addresses;
  // Nothing for the byte before a span.
  std::vector<std::optional<std::string>> labelled;
  for (const CodeSpan& span : ledger.code_spans) {
    const Piece& piece = ledger.pieces[span.piece];
    const Label& label = ledger.labels[piece.label];
    if (piece.content != Content::Code || label.op == Text::Empty || label.role == Role::Error)
      continue;
    addresses += fmt::format("{:#x}\n", span.address - 1);
    labelled.emplace_back();
    for (Address at = span.address; at < span.address + span.size; at += kStride) {
      addresses += fmt::format("{:#x}\n", at);
      labelled.emplace_back(instantiation_label(ledger, label));
    }
  }
  workspace.write("addresses", addresses);
  const std::vector<Record> recorded =
      records_in(workspace.must_run(fmt::format("{}addr2line -apifCr -e {} <addresses",
                                                tool_prefix(target), shell_quoted(elf))),
                 target.starts_with("cortex") || target == "rv32" ? 4 : 8);
  REQUIRE(recorded.size() == labelled.size());

  Agreement agreement;
  // What GCC hoists out of a loop has no place in the source, and passes for the code before it.
  std::string carried_over;
  for (std::size_t i = 0; i < recorded.size(); ++i) {
    if (!labelled[i]) carried_over = recorded[i].calls;
    if (recorded[i].calls == carried_over) continue;
    carried_over.clear();
    if (recorded[i].dtype.empty()) continue;
    const std::string& label = *labelled[i];
    const bool agrees = has("+" + label + "+", "+" + recorded[i].dtype + "+");
    const bool is_silent = label.empty() || has(label, kSharedLabel);
    ++agreement.judged;
    agreement.agree += agrees ? 1 : 0;
    agreement.disagree += !agrees && !is_silent ? 1 : 0;
  }
  fmt::print("{}: DWARF judges {} addresses; {:.1f}% agree, {:.1f}% disagree\n", target,
             agreement.judged, 100.0 * agreement.agree / agreement.judged,
             100.0 * agreement.disagree / agreement.judged);
  return agreement;
}

void check(const Agreement& agreement) {
  CHECK(agreement.judged > 100);
  CHECK(agreement.agree * 100 >= agreement.judged * 95);
  CHECK(agreement.disagree * 100 < agreement.judged * 2);
}

}  // namespace

TEST_CASE("dtypes found without debug info are those that debug info records") {
  // Any x86-64 program with debug info, with its map beside it.
  if (const char* elf = std::getenv("SIZEDIFF_DWARF_CHECK")) {
    return check(measure(elf, std::filesystem::path(elf).replace_extension("map"), "host"));
  }
  for (const char* target : {"host", "aarch64", "cortex-m4", "cortex-m0", "rv32"}) {
    if (!is_built_to_decode(target) || !can_build_for(target)) continue;
    const FixtureBuild build =
        build_fixture(fmt::format("TARGET={} OPT=-O2 CXXFLAGS=-g OPERATORS='_to_copy.out clamp.out "
                                  "mm.out mul.out _softmax.out'",
                                  target));
    check(measure(build.elf, build.map, target));
  }
}

}  // namespace sizediff::test
