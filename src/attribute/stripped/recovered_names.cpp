#include "attribute/stripped/recovered_names.h"

#include <algorithm>

#include "attribute/stripped/builders.h"
#include "attribute/stripped/opcode_tables.h"
#include "base/stage_timer.h"
#include "rules/loaded_rules.h"
#include "rules/model_rules.h"
#include "rules/operator_spellings.h"
#include "rules/stripped_rules.h"

namespace sizediff {
namespace {

using Recovered = std::map<Index, RecoveredName>;

void add_kernel_classes(const TracedProgram& program, const ClassTree& classes,
                        const StrippedRules& rules, Recovered& recovered) {
  std::vector<Index> bases;
  for (Index i = 0; i < classes.all.size(); ++i) {
    if (matches_any(rules.kernel_bases, classes.all[i].name)) bases.push_back(i);
  }
  std::map<Index, NameFacts> by_class;
  for (Index entity = 0; entity < classes.of_function.size(); ++entity) {
    const Index own = classes.of(entity);
    if (own == kNoIndex || !program.is_nameless_function(entity)) continue;
    const auto [entry, fresh] = by_class.try_emplace(own);
    if (fresh &&
        std::ranges::any_of(bases, [&](Index base) { return classes.derives(own, base); })) {
      entry->second =
          program.rulebook.read_name(classes.all[own].name + "::" + rules.kernel_method, "");
    }
    if (entry->second.runtime != kNoIndex)
      recovered[entity] = {entry->second, LabelEvidence::TypeInfo};
  }
}

// What serves several operators is left to the references, which make it [shared].
void add_registered(const TracedProgram& program, std::vector<Registered> all, Index runtime,
                    const OperatorSpellings& spellings, Recovered& recovered) {
  std::ranges::stable_sort(all, {}, &Registered::function);
  for (auto first = all.begin(), next = first; first != all.end(); first = next) {
    bool agree = true;
    for (; next != all.end() && next->function == first->function; ++next) {
      agree &= next->op == first->op;
    }
    if (!agree || !program.is_nameless_function(first->function)) continue;
    const std::string_view listed = spellings.listed_as(first->op);
    recovered[first->function] = {{.runtime = runtime,
                                   .kernel = listed.empty() ? first->op : std::string(listed),
                                   .registers = first->registers},
                                  LabelEvidence::Registration};
  }
}

// Where only calls show where functions start, one that is never called passes for the end of the
// one before it. That one is then no one kernel's.
void drop_merged_functions(const TracedProgram& program, Recovered& recovered) {
  for (const FunctionTrace& trace : program.code.functions) {
    for (const CodeReference& reference : trace.references) {
      if (reference.access != Access::Pointer || reference.entity == kNoIndex) continue;
      const Entity& entity = program.layout.entities[reference.entity];
      if (entity.open_ended && entity.address != reference.target)
        recovered.erase(reference.entity);
    }
  }
}

}  // namespace

Index TracedProgram::function_at(Address address) const {
  const Index entity = layout.entity_at(address);
  const bool starts = entity != kNoIndex && layout.entities[entity].address == address;
  return starts && layout.entities[entity].kind == OwnerKind::Function ? entity : kNoIndex;
}

std::string_view TracedProgram::string_at(Address address) const {
  constexpr std::size_t kLongest = 96;
  const Bytes bytes = memory.bytes_from(address);
  return leading_string(bytes.first(std::min(bytes.size(), kLongest))).value_or("");
}

std::map<Index, RecoveredName> recover_names(const TracedProgram& program, const ClassTree& classes,
                                             const Rules& rules) {
  const StageTimer timer("recover names");
  Recovered recovered;
  const std::span<const Runtime> runtimes = program.rulebook.runtimes();
  for (Index runtime = 0; runtime < runtimes.size(); ++runtime) {
    const RuleFiles files(rules, std::span(&runtimes[runtime].name, 1));
    const RuleFile* numbering =
        files.find([](const RuleFile& it) { return it.models && !it.models->opcodes.empty(); });
    OperatorSpellings spellings;
    for (const RuleFile* file : files.files) spellings.add(*file);
    for (const RuleFile* file : files.files) {
      if (!file->stripped) continue;
      const StrippedRules& shapes = *file->stripped;
      if (!shapes.kernel_bases.empty()) add_kernel_classes(program, classes, shapes, recovered);
      if (!shapes.builder_marks.empty())
        add_registered(program, find_builders(program, shapes), runtime, spellings, recovered);
      if (!shapes.table.empty() && numbering != nullptr) {
        add_registered(program, find_opcode_tables(program, shapes, numbering->models->opcodes),
                       runtime, spellings, recovered);
      }
    }
  }
  if (!recovered.empty()) drop_merged_functions(program, recovered);
  return recovered;
}

}  // namespace sizediff
