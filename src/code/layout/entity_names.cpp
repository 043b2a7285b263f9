#include "code/layout/entity_names.h"

#include <algorithm>
#include <unordered_set>

#include "base/hash.h"
#include "base/parallel.h"
#include "base/stage_timer.h"
#include "code/sharing/shared_names.h"
#include "read/cuda/fatbins.h"

namespace sizediff {
namespace {

// Keeps what an alias agrees on.
void reconcile(NameFacts& facts, const NameFacts& alias) {
  if (facts.behaviour == Behaviour::Ordinary) {
    facts.behaviour = alias.behaviour;
    facts.error_level = alias.error_level;
  }
  if (facts.kernel != alias.kernel) facts.kernel.clear();
  const auto differ = std::mismatch(facts.dtypes.begin(), facts.dtypes.end(), alias.dtypes.begin(),
                                    alias.dtypes.end());
  facts.dtypes.erase(differ.first, facts.dtypes.end());
}

// A table or a stub can belong to the kernel that it is named after, but is no kernel itself.
void drop_kernels_without_code(const Layout& layout, std::vector<NameFacts>& facts) {
  const auto is_code = [&](std::size_t i) {
    return layout.entities[i].kind != OwnerKind::Variable;
  };
  std::unordered_set<std::string> idle;
  for (std::size_t i = 0; i < facts.size(); ++i) {
    if (!is_code(i) && !facts[i].kernel.empty() && !facts[i].registers)
      idle.insert(facts[i].kernel);
  }
  for (std::size_t i = 0; i < facts.size() && !idle.empty(); ++i) {
    if (is_code(i) && !facts[i].kernel.empty()) idle.erase(facts[i].kernel);
  }
  for (std::size_t i = 0; i < facts.size() && !idle.empty(); ++i) {
    if (!is_code(i) && !facts[i].registers && idle.contains(facts[i].kernel)) facts[i] = {};
  }
}

}  // namespace

std::unique_ptr<Rulebook> open_rulebook(const Image& image, std::span<const Symbol> symbols,
                                        const Rules& rules) {
  const StageTimer timer("recognise runtimes");
  std::vector<std::string_view> names;
  names.reserve(symbols.size());
  for (const Symbol& symbol : symbols) names.push_back(symbol.name);
  for (Index i = 0; image.fatbins != nullptr && i < image.fatbins->names.size(); ++i) {
    if (image.fatbins->is_kernel[i]) names.push_back(image.fatbins->names[Text{i}]);
  }
  std::vector<std::string_view> objects;
  objects.reserve(image.objects.size());
  for (const Object& object : image.objects) objects.emplace_back(object.label);

  // Firmware can keep its constants in .text.
  std::vector<std::string_view> constants;
  for (const bool in_code : {false, true}) {
    if (in_code && image.target.position_independent) break;
    for (const Section& section : image.sections) {
      const bool fits =
          in_code ? section.content == Content::Code
                  : section.content == Content::Data || section.content == Content::String;
      if (!fits || !section.mapped || section.writable) continue;
      for (const Bytes bytes : bytes_around_fatbins(image, &section - image.sections.data())) {
        constants.push_back(as_text(bytes));
      }
    }
  }
  return std::make_unique<Rulebook>(rules,
                                    BuildSigns{names, objects, constants, image.target.pointer_size,
                                               image.target.convention.long_size});
}

std::string_view file_of(const Entity& entity, const Image& image) {
  if (entity.object != kNoIndex) return image.objects[entity.object].member;
  return image.texts[entity.source];
}

EntityNames::EntityNames(std::vector<NameFacts> of_each_entity) : numbers_(of_each_entity.size()) {
  HashIndex index;
  for (Index entity = 0; entity < size(); ++entity) {
    NameFacts& facts = of_each_entity[entity];
    if (facts == distinct_[0]) continue;
    std::uint64_t hash = hash_text(facts.kernel);
    for (const std::string& dtype : facts.dtypes) hash = mix(hash, hash_text(dtype));
    const auto fresh = static_cast<Index>(distinct_.size());
    numbers_[entity] =
        index.find_or_add(hash, fresh, [&](Index i) { return distinct_[i] == facts; });
    if (numbers_[entity] == fresh) distinct_.push_back(std::move(facts));
  }
}

EntityNames read_names(const Image& image, const Layout& layout, const Rulebook& rulebook,
                       SharedNames* shared) {
  const StageTimer timer("read names");
  std::vector<NameFacts> facts(layout.entities.size());
  const auto read = [&](std::string_view name, std::string_view file) {
    return shared != nullptr ? shared->read(rulebook, name, file) : rulebook.read_name(name, file);
  };
  const std::size_t start = shared != nullptr && shared->turns.is_second() ? facts.size() / 2 : 0;
  parallel_for(facts.size(), [&](std::size_t item, unsigned) {
    const std::size_t i = (start + item) % facts.size();
    const Entity& entity = layout.entities[i];
    if (entity.name.empty()) return;
    const std::string_view file = file_of(entity, image);
    facts[i] = read(entity.name, file);
    auto alias = std::partition_point(layout.aliases.begin(), layout.aliases.end(),
                                      [&](const EntityAlias& a) { return a.entity < i; });
    for (; alias != layout.aliases.end() && alias->entity == i; ++alias) {
      reconcile(facts[i], read(alias->name, file));
    }
  });
  drop_kernels_without_code(layout, facts);
  return EntityNames(std::move(facts));
}

}  // namespace sizediff
