// What `selection` must know of a runtime in order to follow a need to its kernel's work: the key
// `selection` of a rules file.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/glob.h"
#include "rules/rulebook.h"

namespace YAML {
class Node;
}

namespace sizediff {

class RuleReader;

// Lists of globs for operators, each under a name.
using OperatorSets = std::map<std::string, std::vector<std::string>>;

// How a runtime calls its kernels: with a context, and then a row of boxed arguments.
struct KernelCalls {
  // A part of the name of the context's type; empty where the rules do not describe calls.
  std::string context;
  // Where a tensor has its dtype and the pointer to its elements, in pointers from its start.
  std::int64_t dtype_word = -1;
  std::int64_t elements_word = -1;
  // What a box holds, by `none`, `tensor` or a scalar's dtype.
  std::map<std::string, std::int64_t> tags;
  // Operators whose work touches no element.
  std::vector<std::string> without_elements;
  // Runtimes beside which tensors are another thing.
  std::vector<std::string> unless;
  // The runtime's own operators. Where one aborts on a shape and does not say why, that is an
  // assertion...
  std::vector<std::string> own;
  // ...but these also have a way past their switches, and it may be one that has lost its cases.
  std::vector<std::string> skip_switches;
  // A kernel whose function is seen to lie in none of these only borrows its operator's name.
  std::vector<std::string> own_namespaces;
};

struct SelectionRules {
  // Of two dtypes in one call, the later here is the one that it is computed in...
  std::vector<std::string> promotion;
  // ...but for these pairs, as `uint8+int8`.
  std::map<std::string, std::string> promoted_pairs;
  // Operators by the dtype in which they compute whatever is not floating point.
  OperatorSets integers_as;
  // Operators whose scalar takes part in the promotion, though their result does not show it.
  std::vector<std::string> promote_scalars;
  // The dtype to which a scalar of each type promotes a tensor of a lower kind.
  std::map<std::string, std::string> scalars;
  // Operators that have a switch on the type of a scalar.
  std::vector<std::string> switch_on_scalars;
  // Operators by a name other than their own under which they ask the selection check.
  OperatorSets switch_names;
  // Globs for the functions that check arguments and reckon sizes, and do not compute.
  std::vector<std::string> preparation;
  // Operators that have no switch, by the dtype that they take, or `any`.
  OperatorSets without_switch;
  KernelCalls calls;
  // What makes the compiler evaluate the selection check.
  std::string folding;
};

// The names of the sets that have the operator.
std::vector<std::string> sets_with(const OperatorSets& sets, std::string_view op);

// What the files of these runtimes say together; the user's come first.
SelectionRules selection_rules(const Rules& rules, std::span<const std::string> runtimes);

SelectionRules read_selection_rules(RuleReader& reader, const YAML::Node& node);

}  // namespace sizediff
