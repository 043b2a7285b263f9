#include "attribute/operator_seeds.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "attribute/entity_names.h"
#include "attribute/operators.h"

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
    index_operator_names();
    for (const Registration& registration : registrations_) seed_registered(registration);
    for (const Registration& registration : registrations_) name_kernels(registration);
    for (Index entity = 0; entity < program_.names.size(); ++entity) seed_by_name(entity);
    for (Index entity = 0; entity < program_.names.size(); ++entity) seed_unpaired(entity);
    seed_by_file();
    return std::move(seeds_);
  }

 private:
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
      const auto spelt = by_key_.find(rulebook_.operator_key(kernel));
      if (spelt != by_key_.end()) op = spelt->second;
    }
    return known->second = op;
  }

  void seed_by_name(Index entity) {
    const NameFacts& name = program_.name(entity);
    OperatorSeed& seed = seeds_.entities[entity];
    if (name.kernel.empty() || seed.kind != SeedKind::None ||
        program_.entity(entity).kind == OwnerKind::Import) {
      return;
    }
    const Text registered = name.library ? Text::Empty : registered_name(name.kernel);
    if (is_named(registered)) {
      seed = {registered, SeedKind::Firm, LabelEvidence::Name, name.registers};
      return;
    }
    const bool yields = name.library || has_table_.contains(name.runtime);
    seed = {texts_.intern(name.kernel), yields ? SeedKind::Yielding : SeedKind::Firm,
            LabelEvidence::Name, name.registers};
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
    const Text registered = registered_name(*file.kernel);
    return is_named(registered) ? registered : texts_.intern(*file.kernel);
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
      if (seed.kind != SeedKind::None || program_.graph.is_referred_to(entity) ||
          !is_private_to_file(e, knows_binding) || file_of(e, image).empty()) {
        continue;
      }
      const Text op = operator_of_file(file_of(e, image), file_holding(e));
      if (op != Text::Empty) seed = {op, SeedKind::Firm, LabelEvidence::Map};
    }
    for (Index object = 0; object < image.objects.size(); ++object) {
      // An object that kept no code holds no operator.
      if (files[object].op == Text::Empty) continue;
      seeds_.objects[object] = operator_of_file(image.objects[object].member, files[object]);
    }
  }

  const Program& program_;
  const Rulebook& rulebook_;
  std::span<const Registration> registrations_;
  TextPool& texts_;
  OperatorSeeds seeds_;
  std::unordered_map<std::string, Text> by_key_;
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
