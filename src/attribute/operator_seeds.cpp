#include "attribute/operator_seeds.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "attribute/messages.h"
#include "names/demangle.h"
#include "rules/operator_spellings.h"

namespace sizediff {
namespace {

bool is_kernel(const NameFacts& name) {
  return !name.kernel.empty() && !name.in_argument && !name.registers && !name.library;
}

// Another file can use, or have been the source of, a template's instance or an inline function.
bool is_private_to_file(const Entity& entity, bool knows_binding) {
  if (entity.kind == OwnerKind::Import) return false;
  if (entity.name.empty() || entity.kind == OwnerKind::String) return true;
  if (knows_binding) return entity.local;
  const auto holds = [&](std::string_view part) {
    return entity.name.find(part) != std::string_view::npos;
  };
  return entity.name.starts_with("_ZL") || holds("_GLOBAL__N_") || holds("(anonymous namespace)");
}

class Seeder {
 public:
  Seeder(const Program& program, std::span<const Registration> registrations, TextPool& texts)
      : program_(program),
        rulebook_(*program.rulebook),
        registrations_(registrations),
        texts_(texts) {
    seeds_.entities.resize(program.entity_count());
    seeds_.objects.assign(program.image.objects.size(), Text::Empty);
  }

  OperatorSeeds run() {
    if (rulebook_.runtimes().empty()) return std::move(seeds_);
    index_registering_symbols();
    index_operator_names();
    for (const Registration& registration : registrations_) seed_registered(registration);
    for (const Registration& registration : registrations_) name_kernels(registration);
    for (Index entity = 0; entity < program_.names.size(); ++entity) seed_by_name(entity);
    for (Index entity = 0; entity < program_.names.size(); ++entity) seed_unpaired(entity);
    seed_by_file();
    seed_by_messages();
    return std::move(seeds_);
  }

 private:
  // Some runtimes register an operator with a function that bears its name: Register_CONV_2D. Of
  // several spellings, such as `add` and `add_`, the shortest stands for all.
  void index_registering_symbols() {
    std::unordered_set<std::string_view> seen;
    std::unordered_map<std::string, std::string_view> spellings;
    for (Index entity = 0; entity < program_.names.size(); ++entity) {
      const NameFacts& name = program_.name(entity);
      if (!name.registers || name.kernel.empty() || !seen.insert(name.kernel).second) continue;
      has_table_.insert(name.runtime);
      const std::string_view op = name.kernel;
      std::string_view& best = spellings.try_emplace(rulebook_.operator_key(op), op).first->second;
      if (std::pair(op.size(), op) < std::pair(best.size(), best)) best = op;
    }
    // Sorted, so that the texts' numbers do not depend on the hash table.
    for (const auto& [key, op] : std::map(spellings.begin(), spellings.end())) {
      by_symbol_[key] = texts_.intern(op);
    }
  }

  // Where code is not looked into, the names are still there to be matched by their spelling.
  void index_operator_names() {
    for (Index entity = 0; entity < program_.entity_count(); ++entity) {
      const std::string_view text = program_.text_of(entity);
      if (text.empty() || !rulebook_.is_operator_name(text)) continue;
      Text& op = by_key_[rulebook_.operator_key(text)];
      op = joined(op, texts_.intern(text));
    }
    for (const Registration& registration : registrations_) {
      Text& op = by_key_[rulebook_.operator_key(registration.op)];
      op = joined(op, texts_.intern(registration.op));
    }
  }

  void seed(Index entity, Text op, LabelEvidence evidence, bool registers) {
    OperatorSeed& seed = seeds_.entities[entity];
    seed = {joined(seed.op, op), SeedKind::Firm, evidence, registers};
  }

  void seed_registered(const Registration& registration) {
    const Text op = texts_.intern(registration.op);
    const bool unboxes = !is_kernel(program_.name(registration.function));
    seed(registration.function, op, LabelEvidence::Registration, unboxes);
    if (registration.name != kNoIndex)
      seed(registration.name, op, LabelEvidence::Registration, true);
    if (registration.by == kNoIndex || is_kernel(program_.name(registration.by))) return;
    seed(registration.by, op, LabelEvidence::Registration, true);
    seeds_.entities[registration.by].kind = SeedKind::Registrar;
  }

  // The registered function is the kernel, or calls it. If it calls several, it has its own
  // inlined.
  void name_kernels(const Registration& registration) {
    std::unordered_set<std::string_view> kernels;
    const NameFacts& own = program_.name(registration.function);
    if (is_kernel(own)) {
      kernels.insert(own.kernel);
    } else {
      for (const Link& link : program_.graph.links_of(registration.function)) {
        const NameFacts& callee = program_.name(link.to);
        if (!is_kernel(callee) || program_.entity(link.to).kind != OwnerKind::Function) continue;
        kernels.insert(callee.kernel);
        has_table_.insert(callee.runtime);
      }
    }
    if (kernels.size() != 1) return;
    Text& op = by_kernel_[*kernels.begin()];
    op = joined(op, texts_.intern(registration.op));
  }

  // Empty where no registered name fits, [shared] where several do.
  Text registered_name(const std::string& kernel) {
    const auto [known, fresh] = resolved_.try_emplace(kernel, Text::Empty);
    if (!fresh) return known->second;
    const auto called = by_kernel_.find(kernel);
    Text op = called != by_kernel_.end() ? called->second : Text::Empty;
    if (op == Text::Empty || op == Text::Shared) {
      const std::string key = rulebook_.operator_key(kernel);
      if (const auto spelt = by_key_.find(key); spelt != by_key_.end()) {
        op = spelt->second;
      } else if (const auto symbol = by_symbol_.find(key); symbol != by_symbol_.end()) {
        op = symbol->second;
      }
    }
    return known->second = op;
  }

  Text name_for(const std::string& kernel) {
    const Text registered = registered_name(kernel);
    return is_named(registered) ? registered : texts_.intern(kernel);
  }

  void seed_by_name(Index entity) {
    const NameFacts& name = program_.name(entity);
    OperatorSeed& seed = seeds_.entities[entity];
    if (name.kernel.empty() || seed.kind != SeedKind::None ||
        program_.entity(entity).kind == OwnerKind::Import) {
      return;
    }
    const bool yields = !is_named(registered_name(name.kernel)) &&
                        (name.library || has_table_.contains(name.runtime));
    seed = {name_for(name.kernel), yields ? SeedKind::Yielding : SeedKind::Firm,
            program_.name_evidence(entity), name.registers};
  }

  // Registration code whose pairs were not found: an unboxing function calls its one kernel.
  void seed_unpaired(Index entity) {
    OperatorSeed& seed = seeds_.entities[entity];
    if (!program_.name(entity).registers || seed.kind != SeedKind::None) return;
    Text op = Text::Empty;
    for (const Link& link : program_.graph.links_of(entity)) {
      const OperatorSeed& callee = seeds_.entities[link.to];
      if (callee.kind == SeedKind::Firm && is_kernel(program_.name(link.to)))
        op = joined(op, callee.op);
    }
    seed = is_named(op)
               ? OperatorSeed{op, SeedKind::Firm, LabelEvidence::Reference, true}
               : OperatorSeed{Text::Shared, SeedKind::Registrar, LabelEvidence::Name, true};
  }

  struct File {
    Text op = Text::Empty;
    bool has_named_function = false;
    std::optional<std::string> kernel;
  };

  Text operator_of_file(std::string_view member, File& file) {
    if (!file.kernel) file.kernel = rulebook_.kernel_of_file(member);
    if (file.kernel->empty()) return Text::Empty;
    if (file.op != Text::Empty || file.has_named_function) return file.op;
    return name_for(*file.kernel);
  }

  // `reference_ops::BroadcastAdd4DSlow` in add.cc, or in add_common.cc.
  bool is_named_for(const Entity& entity, std::string_view member) const {
    if (entity.kind != OwnerKind::Function) return false;
    const std::string name = letters_of(template_of(entity.name));
    const auto holds = [&](std::string_view part) {
      return part.size() >= 3 && name.find(letters_of(part)) != std::string::npos;
    };
    return holds(rulebook_.kernel_of_file(member)) || holds(member.substr(0, member.find('.')));
  }

  // What references do not reach goes by the file, where that is one operator's.
  void seed_by_file() {
    const Image& image = program_.image;
    // Objects first, then the source files that a symbol table names.
    std::vector<File> files(image.objects.size() + image.texts.size());
    const auto file_holding = [&](const Entity& e) -> File& {
      return files[e.object != kNoIndex ? e.object
                                        : image.objects.size() + static_cast<Index>(e.source)];
    };
    for (Index entity = 0; entity < program_.names.size(); ++entity) {
      const Entity& e = program_.entity(entity);
      File& file = file_holding(e);
      file.has_named_function |= e.kind == OwnerKind::Function && !e.name.empty();
      if (is_kernel(program_.name(entity))) file.op = joined(file.op, seeds_.entities[entity].op);
    }

    const bool knows_binding =
        image.provenance.detail.symbol_table && image.provenance.detail.contents;
    for (Index entity = 0; entity < program_.entity_count(); ++entity) {
      const Entity& e = program_.entity(entity);
      OperatorSeed& seed = seeds_.entities[entity];
      const std::string_view member = file_of(e, image);
      if (seed.kind != SeedKind::None || program_.graph.is_referred_to(entity) || member.empty()) {
        continue;
      }
      const Text op = operator_of_file(member, file_holding(e));
      if (op != Text::Empty && (is_private_to_file(e, knows_binding) || is_named_for(e, member))) {
        seed = {op, SeedKind::Firm, LabelEvidence::Map};
      }
    }
    for (Index object = 0; object < image.objects.size(); ++object) {
      // An object that kept no code holds no operator.
      if (files[object].op == Text::Empty) continue;
      seeds_.objects[object] = operator_of_file(image.objects[object].member, files[object]);
    }
  }

  // A stripped function has no name, but its messages can give one.
  void seed_by_messages() {
    const auto is_registered = [&](const std::string& s) { return is_named(registered_name(s)); };
    for (const auto& [entity, kernel] : kernels_by_messages(program_, is_registered)) {
      OperatorSeed& seed = seeds_.entities[entity];
      if (seed.kind != SeedKind::None) continue;
      seed = {name_for(kernel), SeedKind::Yielding, LabelEvidence::Message};
    }
  }

  const Program& program_;
  const Rulebook& rulebook_;
  std::span<const Registration> registrations_;
  TextPool& texts_;
  OperatorSeeds seeds_;
  // By operator_key: the names in a table, and those in symbols.
  std::unordered_map<std::string, Text> by_key_;
  std::unordered_map<std::string, Text> by_symbol_;
  std::unordered_map<std::string_view, Text> by_kernel_;
  std::unordered_map<std::string, Text> resolved_;
  // The runtimes whose kernels a table was seen to register.
  std::unordered_set<Index> has_table_;
};

}  // namespace

OperatorSeeds find_operator_seeds(const Program& program,
                                  std::span<const Registration> registrations, TextPool& texts) {
  return Seeder(program, registrations, texts).run();
}

}  // namespace sizediff
