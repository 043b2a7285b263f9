#include "cli/question.h"

#include <algorithm>
#include <filesystem>

#include "base/fail.h"

namespace sizediff {

bool Question::parse(CommandLine& line, const std::string* other_input) {
  const std::vector<std::string> formats = {"text", "json"};
  add_file_options(line, paths);
  line.heading("What to report");
  line.option("--measure", "M", "load (default), ram, file or stripped",
              [&](const std::string& name) { measure = parse_measure(name); });
  add_output_options(line, output, formats);
  line.heading("How to analyse");
  add_analysis_options(line, analysis_, {&paths});
  if (!line.parse()) return false;

  outputs_ = plan_outputs(output, formats, {&paths});
  for (const Output& to : outputs_) {
    std::error_code ignored;
    if (other_input != nullptr && !is_standard_output(to.path) &&
        std::filesystem::equivalent(to.path, *other_input, ignored)) {
      fail("{} is an input, and -o would overwrite it.", to.path);
    }
  }
  rules = load_rules(analysis_.rule_files);
  return true;
}

const Ledger& Question::load() {
  progress_.emplace(analysis_.timings);
  build_ = load_build(paths, rules, analysis_.quick);
  require_measure(build_.ledger, measure);
  return build_.ledger;
}

bool Question::shows_text() const {
  return std::any_of(outputs_.begin(), outputs_.end(), [](const Output& to) {
    return is_standard_output(to.path) && to.format == "text";
  });
}

}  // namespace sizediff
