// Programs made by hand, as tracing would leave them, and what attribution makes of them.
#pragma once

#include <deque>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "attribute/attribute.h"
#include "attribute/switch_rule.h"

namespace sizediff::test {

constexpr Lanes values(std::initializer_list<unsigned> numbers) {
  Lanes lanes = 0;
  for (const unsigned number : numbers) lanes |= lane(number);
  return lanes;
}

// Each call adds to the last function, and to its last zone. Names are spelt as demangled.
class ProgramBuilder {
 public:
  ProgramBuilder& function(const std::string& name);
  // `torch::executor::native::NAME(...)`. Later calls know it by NAME.
  ProgramBuilder& kernel(const std::string& name);
  ProgramBuilder& calls(const std::string& name);
  ProgramBuilder& uses_string(const std::string& text);
  // It stores the two side by side, as a static initialiser does.
  ProgramBuilder& registers(const std::string& op, const std::string& function);

  // A switch in the last zone. Unless it says otherwise, each value has a case of its own.
  ProgramBuilder& switches(Switch found);
  // These start a zone: the last switch's tests, one of its cases, and what fails in that place.
  ProgramBuilder& in_tests();
  ProgramBuilder& in_case(Lanes lanes);
  ProgramBuilder& on_error();

  // The rest ends the building. Zones count from 0, which lies outside all switches.
  const Attribution& attribution();
  const Label& label(const std::string& name, Index zone = 0);
  // The operator, the dtypes and the role, with spaces between them and "-" for none.
  std::string describe(const std::string& name, Index zone = 0);
  SwitchRule rule(const std::string& name, Index number = 0);

 private:
  struct Function {
    std::string handle;
    std::string name;
    std::vector<Zone> zones{1};
    std::vector<Switch> switches;
    std::vector<CasePath> paths{1};
    std::vector<std::string> targets;
    std::vector<CodeReference> references;
  };
  struct Registered {
    std::string op;
    std::string function;
    Index by;
  };

  ProgramBuilder& refers(const std::string& target, Access access);
  Index entity_of(const std::string& name) const;
  CodeGraph trace(const Layout& layout, const EntityNames& names);
  const Program& program();

  std::deque<Function> functions_;
  std::deque<std::string> strings_;
  std::vector<Registered> registered_;
  std::string constants_;
  Image image_;
  std::optional<Program> program_;
  std::optional<Attribution> attribution_;
};

}  // namespace sizediff::test
