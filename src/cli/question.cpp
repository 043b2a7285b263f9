#include "cli/question.h"

#include <fmt/format.h>

#include "base/prose.h"

namespace sizediff {

bool Question::parse(CommandLine& line, const std::vector<std::string>* other_inputs) {
  const std::vector<std::string> formats = {"text", "json"};
  add_file_options(line, paths);
  line.heading("What to report");
  line.option("--measure", "M", "load (default), ram, file or stripped",
              [&](const std::string& name) { measure = parse_measure(name); });
  add_output_options(line, output, formats);
  line.heading("How to analyse");
  add_analysis_options(line, analysis_, {&paths});
  if (!line.parse()) return false;

  inputs.add_build(paths);
  inputs.add_files(analysis_.rule_files);
  if (other_inputs != nullptr) inputs.add_files(*other_inputs);
  outputs = plan_outputs(output, formats, inputs);
  rules = load_rules(analysis_.rule_files);
  return true;
}

const Ledger& Question::load(const Bidder& bidder) {
  progress_.emplace(analysis_.timings);
  ChosenBinary chosen = choose_binary(open_input(paths), rules, analysis_.quick, bidder);
  build_ = std::move(chosen.build);
  others = std::move(chosen.others);
  unread = std::move(chosen.unread);
  require_measure(build_.ledger, measure);
  return build_.ledger;
}

std::vector<std::string> Question::warnings() const {
  std::vector<std::string> texts = texts_of(build_.ledger.provenance.warnings);
  if (!others.empty()) {
    texts.push_back(fmt::format("The answer is for {}. For {}, name the binary in the same way.",
                                build_.ledger.provenance.path, listed(others)));
  }
  if (!unread.empty()) texts.push_back(fmt::format("{} could not be looked into.", listed(unread)));
  return texts;
}

}  // namespace sizediff
