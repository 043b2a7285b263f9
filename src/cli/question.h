// What `why` and `selection` have in common: each asks something of one build, and answers in text
// or JSON.
#pragma once

#include <optional>
#include <span>

#include "api/choose_binary.h"
#include "cli/console.h"
#include "cli/input_watch.h"
#include "cli/options.h"
#include "cli/output_file.h"
#include "cli/progress.h"
#include "report/make_report.h"

namespace sizediff {

inline constexpr const char* kNeedsHelp =
    "Models (.pte, .tflite, .ort, .onnx, .gguf) or lists of operators, which add up. Without any, "
    "the models that are linked into BUILD";

class Question {
 public:
  BuildPaths paths;
  OutputOptions output;
  Measure measure = Measure::Load;
  // These three are set by parse().
  Rules rules;
  Inputs inputs;
  std::vector<Output> outputs;
  // These two are set by load(), as in ChosenBinary.
  std::vector<std::string> others;
  std::vector<std::string> unread;

  // Declares the common options and parses the line, as CommandLine::parse does. `other_inputs` are
  // further files that -o must not overwrite.
  [[nodiscard]] bool parse(CommandLine& line,
                           const std::vector<std::string>* other_inputs = nullptr);

  // Of a package, the binary that choose_binary gives.
  const Ledger& load(const Bidder& bidder);
  // Those of the build, and what a package has beside it.
  std::vector<std::string> warnings() const;
  // After load().
  const LoadedBuild& build() const { return build_; }

  template <typename Answer>
  void answer(const Answer& report, std::span<const std::string> warnings) {
    progress_.reset();
    require_inputs_unchanged();
    print_warnings(warnings);
    for (const Output& to : outputs) {
      write_output(to.path, to.format == "json"
                                ? to_json(report)
                                : render_text(report, terminal_for(to.path), output.top));
    }
  }

 private:
  AnalysisOptions analysis_;
  std::optional<Progress> progress_;
  LoadedBuild build_;
};

}  // namespace sizediff
