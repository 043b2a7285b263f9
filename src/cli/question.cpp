#include "cli/question.h"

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

const Ledger& Question::load() {
  progress_.emplace(analysis_.timings);
  build_ = load_build(paths, rules, analysis_.quick);
  require_measure(build_.ledger, measure);
  return build_.ledger;
}

}  // namespace sizediff
