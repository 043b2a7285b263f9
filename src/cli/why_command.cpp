#include <limits>

#include "api/load.h"
#include "base/fail.h"
#include "base/prose.h"
#include "cli/commands.h"
#include "cli/question.h"
#include "report/answers/why_report.h"

namespace sizediff {
namespace {

constexpr std::size_t kMostListed = 20;

[[noreturn]] void refuse_name(const Question& question, const Ledger& ledger,
                              const std::string& name) {
  const Provenance& build = ledger.provenance;
  std::vector<std::string> near = names_near(ledger, name);
  for (std::string& other : near) other = fitted(other, 80);
  std::string help = near.empty() ? "" : " Near it: " + listed(near, near.size()) + ".";
  if (!build.detail.map) {
    help += build.detail.symbol_table ? " Objects and archives are known only from a map."
                                      : " It is stripped; its map would give names.";
  }
  if (!question.unread.empty()) {
    help += fmt::format(" {} could not be looked into.", printable(listed(question.unread)));
  }
  fail("{} has no symbol, operator, object or archive called '{}'.{}", question.paths.path,
       printable(name), help);
}

}  // namespace

ExitStatus run_why(CommandLine& line) {
  Question question;
  WhyReport report;
  std::size_t choice = 0;
  line.argument("BUILD", kBuildHelp, question.paths.path);
  line.argument("NAME", "A symbol, operator, object or archive; * and ? are wildcards",
                report.name);
  line.number_option("--match", "Where NAME matches several things, the one with this number", 1,
                     [&](std::uint32_t number) { choice = number; });
  line.footer(R"(Examples:
  sizediff why app.elf printf                     what pulls it in, and what it pulls in
  sizediff why app.elf aten::add.out              what the build would save without an operator
  sizediff why firmware.map libm.a
)");
  if (!question.parse(line)) return ExitStatus::Done;
  if (report.name.empty()) fail("NAME is empty.");

  const auto subjects_in = [&](const Ledger& binary) {
    return find_subjects(binary, report.name, question.rules, question.measure);
  };
  const Ledger& ledger = question.load([&](const LoadedBuild& build) -> std::optional<Bid> {
    const Ledger& binary = build.ledger;
    const std::vector<Subject> found = subjects_in(binary);
    if (found.empty()) return std::nullopt;
    return Bid{found[0].bytes};
  });
  report.build = summarize(ledger);
  report.measure = question.measure;
  report.warnings = question.warnings();
  report.matches = subjects_in(ledger);
  if (report.matches.empty()) refuse_name(question, ledger, report.name);
  if (choice > report.matches.size()) {
    fail("--match {}: '{}' has only {}.", choice, printable(report.name),
         counted(std::ssize(report.matches), "match", "matches"));
  }
  if (choice > 0) report.matches = {report.matches[choice - 1]};
  if (report.matches.size() == 1) {
    const std::size_t top = question.output.top.value_or(kMostListed);
    report.why = explain_why(ledger, report.matches[0], report.measure,
                             top == 0 ? std::numeric_limits<std::size_t>::max() : top);
    if (ledger.provenance.processor == Processor::Xtensa && ledger.provenance.detail.contents) {
      report.warnings.push_back(
          fmt::format("Only the calls and literals of {} were followed, so what would really go is "
                      "not known.",
                      ledger.provenance.path));
    } else if (!ledger.provenance.detail.code) {
      report.warnings.push_back(
          fmt::format("The code of {} was not looked into, so calls and what would really go are "
                      "not known. They need a binary or an archive, without --quick.",
                      ledger.provenance.path));
    }
  }
  question.answer(report, report.warnings);
  return ExitStatus::Done;
}

}  // namespace sizediff
