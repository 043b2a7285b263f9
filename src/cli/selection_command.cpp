#include <algorithm>
#include <filesystem>

#include "api/load_needs.h"
#include "base/fail.h"
#include "cli/commands.h"
#include "cli/question.h"
#include "diff/diff.h"
#include "explain/configuration/configuration.h"
#include "explain/needs/model_needs.h"
#include "ledger/kernel_runner.h"
#include "report/answers/selection_report.h"
#include "report/models.h"

namespace sizediff {
namespace {

// Settles before any work that the configuration has a place of its own.
void plan_emission(const std::string& path, Question& question) {
  question.inputs.check_output(path, "--emit");
  const bool wants_report = question.output.format || !question.output.paths.empty();
  if (is_standard_output(path) && !wants_report) question.outputs.clear();
  const auto place_of = [](const std::string& it) {
    std::error_code ignored;
    return is_standard_output(it)
               ? "-"
               : std::filesystem::weakly_canonical(std::filesystem::absolute(it, ignored), ignored);
  };
  for (const Output& output : question.outputs) {
    if (place_of(output.path) != place_of(path)) continue;
    fail("--emit and the report would both go to {}.",
         is_standard_output(path) ? "standard output" : path);
  }
}

[[noreturn]] void refuse_without_model(const Ledger& ledger) {
  fail("{} {}. Give NEEDS: a model file, or a list of operators.", ledger.provenance.path,
       ledger.provenance.detail.contents && !ledger.from_format_1
           ? "holds no model"
           : "does not have the bytes in which a model could be found");
}

Selection check_build(const LoadedBuild& build, const Needs& needs, const Question& question,
                      Measure measure) {
  return check_selection(
      build.ledger, needs, question.rules, measure,
      build.files ? kernel_runner(*build.files, question.rules, build.ledger) : CallRunner());
}

// Each device's kernels are in one of a package's binaries, and the answer is for the worst.
std::optional<Bid> bid_of(const LoadedBuild& build, const Needs& needs, const Question& question) {
  const Ledger& binary = build.ledger;
  Bid bid;
  for (const Piece& piece : binary.pieces) {
    if (is_name(binary.labels[piece.label].op)) bid.bytes += piece.size;
  }
  if ((bid.bytes == 0 && binary.runtimes.empty()) || needs.sources.empty()) return std::nullopt;
  const Selection selection = check_build(build, needs, question, Measure::Load);
  bid.urgency = !selection.missing.empty() ? 2 : !selection.unknown.empty() ? 1 : 0;
  return bid;
}

}  // namespace

ExitStatus run_selection(CommandLine& line) {
  Question question;
  std::vector<std::string> needs_paths;
  std::optional<std::string> emit;
  bool allow_unknown = false;
  line.argument("BUILD", kBuildHelp, question.paths.path);
  line.optional_arguments("NEEDS", kNeedsHelp, needs_paths);
  line.option("--emit", "FILE", "Write what the runtime's selective build takes", emit);
  line.flag("--allow-unknown", "Pass what the build cannot be shown to have or to lack",
            [&] { allow_unknown = true; });
  line.footer(
      R"(The exit status is 1 where the build lacks something that is needed, or cannot be shown to have it.

Examples:
  sizediff selection runner.elf model.pte --emit selected_operators.yaml
  sizediff selection firmware.elf --emit resolver.h
  echo 'CONV_2D int8' | sizediff selection firmware.elf -
)");
  if (!question.parse(line, &needs_paths)) return ExitStatus::Done;
  if (question.paths.path == "-" && std::ranges::count(needs_paths, "-") > 0) {
    fail("only one of BUILD and NEEDS can come from standard input.");
  }
  if (emit) plan_emission(*emit, question);
  Needs list = read_needs(needs_paths, question.rules);

  const Ledger& ledger = question.load([&](const LoadedBuild& binary) {
    return bid_of(binary, needs_paths.empty() ? linked_needs(binary.ledger, question.rules) : list,
                  question);
  });
  if (needs_paths.empty()) list = linked_needs(ledger, question.rules);
  if (list.sources.empty()) refuse_without_model(ledger);
  SelectionReport report;
  report.needs = as_labelled(list, ledger, question.rules);
  report.build = summarize(ledger);
  report.build.models = models_in(ledger, question.rules);
  report.measure = question.measure;
  report.allows_unknown = allow_unknown;
  report.selection = check_build(question.build(), list, question, report.measure);
  for (const std::string& file : question.unread) {
    report.selection.unknown.push_back(
        {.op = file, .reason = "it may hold another device's kernels, and was not read"});
  }
  bool is_foreign = false;
  for (const NeedsSource& source : list.sources) {
    const std::string reason = foreignness_of(source, ledger, question.rules);
    if (reason.empty()) continue;
    is_foreign = true;
    report.selection.unknown.push_back({.op = source.name, .reason = reason});
  }
  std::vector<std::string>& warnings = report.selection.warnings;
  const std::vector<std::string> of_build = question.warnings();
  warnings.insert(warnings.begin(), of_build.begin(), of_build.end());
  for (const std::string& sentence : sentences_for(report.selection.unknown)) {
    if (allow_unknown || !shows_text(question.outputs)) warnings.push_back("Unknown: " + sentence);
  }
  if (emit) {
    const Configuration configuration = write_configuration(list, ledger, question.rules);
    require_inputs_unchanged();
    write_output(*emit, configuration.text);
    // It frees nothing of a build that cannot take it.
    const std::int64_t unneeded = is_foreign ? 0 : report.selection.saving;
    const std::int64_t freed =
        configuration.kept && !is_foreign
            ? check_selection(ledger, *configuration.kept, question.rules, report.measure).saving
            : unneeded;
    report.emitted = {*emit, configuration.advice, freed, unneeded - freed};
    warnings.insert(warnings.end(), configuration.warnings.begin(), configuration.warnings.end());
  }
  question.answer(report, warnings);
  if (passes(report)) return ExitStatus::Done;
  if (!shows_text(question.outputs)) {
    for (const std::string& sentence : sentences_for(report.selection.missing)) {
      print_message("missing: " + sentence);
    }
    if (report.selection.missing.empty()) print_message(std::string(kUnknownFails));
  }
  return ExitStatus::CheckFailed;
}

}  // namespace sizediff
