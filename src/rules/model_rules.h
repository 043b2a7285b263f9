// The key `models` of a rules file: what the numbers in a runtime's model files mean, and what its
// selective build takes. docs/rules.md describes the format.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rules/rule_file.h"

namespace YAML {
class Node;
}

namespace sizediff {

// Some of the arguments of some operators.
struct ArgumentRule {
  // Globs.
  std::vector<std::string> operators;
  std::vector<Index> inputs;
  // And all from this one on.
  Index inputs_from = kNoIndex;
  std::vector<Index> outputs;

  bool is_for(std::string_view op) const;
  bool has(Index position, bool is_output) const;
};

// What some calls need besides a kernel, or in its place.
struct DelegateRule {
  std::string name;
  // Globs.
  std::vector<std::string> operators;
  // As "float32+int8". Where there are any, only such calls need it, and their kernel too.
  std::vector<std::string> calls;
  std::vector<std::string> signs;
};

// A registration that has the kernels for only some calls of an operator.
struct NarrowRegistration {
  std::string expression;
  // The dtypes of each, once each and in the order of its tensors: "int16+int8".
  std::vector<std::string> calls;
  // Only some releases have it, and a build of those has a symbol that this glob matches.
  std::string sign;
  std::string header;
  // The one dtype whose case it has, where its calls have weights of another.
  std::string runs;
};

struct ConfigurationRules {
  enum class Form : std::uint8_t { KernelKeys, Resolver, TypedOperators };

  Form form = Form::KernelKeys;
  // Each has ${names} that the form fills in.
  std::string text;
  std::string advice;
  Dictionary lines;
  // A build with one of these symbols takes no such file, and its user is told that.
  std::vector<std::string> not_for;
  std::string refusal;

  // For kernel keys: the least that the registry holds beside the selection, and globs for the
  // operators that the selection decides on.
  std::int64_t always_registered = 0;
  std::vector<std::string> selects;

  // For a resolver, by operator.
  Dictionary methods;
  std::map<std::string, std::vector<NarrowRegistration>, std::less<>> narrow;
  // The runtimes without one of which those stand for the general ones.
  std::vector<std::string> narrow_with;

  // For typed operators.
  Dictionary type_names;
  std::vector<ArgumentRule> typed_by;
};

struct ModelRules {
  std::vector<std::string> formats;
  // By the file's numbers. Without dtypes, those are the runtime's enum.
  std::vector<std::string> dtypes;
  std::vector<std::string> opcodes;
  // The first is the one that a file may leave out. Operators of any other are custom.
  std::vector<std::string> domains;
  // Operators that the runtime resolves while it loads a model.
  std::vector<std::string> without_kernel;
  std::vector<ArgumentRule> fixed;
  std::vector<DelegateRule> delegates;
  std::vector<std::string> working_dtypes;
  // By format, a sentence on why a file does not name every operator that it will run.
  Dictionary incomplete;
  std::optional<ConfigurationRules> configuration;
};

class RuleReader;

std::shared_ptr<const ModelRules> read_model_rules(RuleReader& reader, const YAML::Node& node);

}  // namespace sizediff
