#include "base/fail.h"
#include "cli/commands.h"
#include "cli/question.h"
#include "report/answers/selection_report.h"

namespace sizediff {

ExitStatus run_selection(CommandLine& line) {
  Question question;
  SelectionReport report;
  line.argument("BUILD", kBuildHelp, question.paths.path);
  line.argument("LIST",
                "A selected_operators.yaml, or text with an operator and its dtypes on each line",
                report.list_path);
  line.footer(R"(The exit status is 1 where the build lacks something that the list names.

Examples:
  sizediff selection runner.elf selected_operators.yaml
  echo 'CONV_2D int8' | sizediff selection firmware.elf -
)");
  if (!question.parse(line, &report.list_path)) return ExitStatus::Done;
  if (report.list_path == "-" && question.paths.path == "-") {
    fail("only one of BUILD and LIST can come from standard input.");
  }
  const ModelList list = read_model_list(InputFile::open(report.list_path), question.rules);

  const Ledger& ledger = question.load();
  report.build = summarize(ledger);
  report.measure = question.measure;
  report.selection = check_selection(ledger, list, question.rules, report.measure);
  std::vector<std::string>& warnings = report.selection.warnings;
  const std::vector<std::string> of_build = texts_of(ledger.provenance.warnings);
  warnings.insert(warnings.begin(), of_build.begin(), of_build.end());
  for (const std::string& sentence : sentences_for(report.selection.unknown)) {
    warnings.push_back("Unknown: " + sentence);
  }
  question.answer(report, warnings);
  if (report.selection.missing.empty()) return ExitStatus::Done;
  if (!shows_text(question.outputs)) {
    for (const std::string& sentence : sentences_for(report.selection.missing)) {
      print_message("missing: " + sentence);
    }
  }
  return ExitStatus::CheckFailed;
}

}  // namespace sizediff
