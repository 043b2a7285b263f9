#include "ledger/owners.h"

#include <algorithm>

#include "attribute/ambiguous_addresses.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/stage_timer.h"
#include "code/memory/page_meter.h"
#include "names/suffix.h"

namespace sizediff {
namespace {

// Enough to know a string by; its key covers all of it.
constexpr std::size_t kLongestStringName = 240;

bool is_nameless_data(const Entity& entity) {
  return entity.kind == OwnerKind::String || entity.kind == OwnerKind::Constant;
}

// `__func__.3`, or a message that a macro has put into a static. Its number changes with every one
// that is added to its file, so only its text tells which it is.
bool is_numbered_string(const Program& program, Index index) {
  const Entity& entity = program.entity(index);
  return entity.kind == OwnerKind::Variable && entity.local && is_numbered_static(entity.name) &&
         !program.text_of(index).empty();
}

// For a string or a constant: the symbol that alone leads to it, perhaps through other constants.
std::vector<Index> find_served(const Program& program) {
  std::vector<Index> served(program.entity_count(), kNoIndex);
  for (const Index entity : program.graph.order()) {
    const Index referrer = program.graph.sole_referrer(entity);
    if (referrer == kNoIndex ||
        (!is_nameless_data(program.entity(entity)) && !is_numbered_string(program, entity))) {
      continue;
    }
    served[entity] = is_nameless_data(program.entity(referrer)) ? served[referrer] : referrer;
  }
  return served;
}

std::string_view start_of(std::string_view text) {
  std::size_t length = std::min(text.size(), kLongestStringName);
  while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;
  return text.substr(0, length);
}

std::string_view source_of(const Entity& entity, const Image& image,
                           const SharedAddresses& overlays) {
  const auto above =
      std::partition_point(image.sources.begin(), image.sources.end(),
                           [&](const DebugRange& r) { return r.address <= entity.address; });
  const bool described = above != image.sources.begin() && entity.kind != OwnerKind::Import &&
                         !overlays.cover(entity.address) &&
                         entity.address - above[-1].address < above[-1].size;
  return image.texts[described ? above[-1].name : entity.source];
}

Binding binding_of(const Entity& entity) {
  if (entity.local && !entity.hidden) return Binding::Local;
  if (entity.name.empty()) return Binding::Unknown;
  return entity.weak ? Binding::Weak : Binding::Global;
}

Owner owner_of_entity(const Program& program, Index index, const Fingerprints& prints,
                      const SharedAddresses& overlays, TextPool& texts) {
  const Entity& entity = program.entity(index);
  const bool is_string = entity.kind == OwnerKind::String || is_numbered_string(program, index);
  return {
      .key = prints.keys[index],
      .fingerprint = prints.entities[index],
      .address = entity.address,
      .name = texts.intern(is_string ? start_of(program.text_of(index)) : entity.name),
      .source = texts.intern(source_of(entity, program.image, overlays)),
      .object = entity.object,
      .kind = is_string ? OwnerKind::String : entity.kind,
      .root = entity.exported ? Root::Exported : Root::None,
      .behaviour = index == program.code.nameless_log ? Behaviour::Logs : program.behaviour(index),
      .per_operator = program.name(index).in_argument,
      .binding = binding_of(entity)};
}

void add_groups(const Program& program, std::span<const Text> operators, Ledger& ledger) {
  std::vector<std::string> groups(ledger.owners.size());
  parallel_for(groups.size(), [&](std::size_t i, unsigned) {
    const Owner& owner = ledger.owners[i];
    if (owner.kind == OwnerKind::Unowned) return;
    const Owner& named = owner.serves != kNoIndex ? ledger.owners[owner.serves] : owner;
    groups[i] = program.rulebook->group_of(
        named.kind != OwnerKind::String ? ledger.texts[named.name] : std::string_view(),
        owner.object != kNoIndex ? std::string_view(ledger.objects[owner.object].label)
                                 : std::string_view(),
        ledger.texts[owner.source], ledger.texts[operators[i]]);
  });
  for (std::size_t i = 0; i < groups.size(); ++i)
    ledger.owners[i].group = ledger.texts.intern(groups[i]);
}

}  // namespace

std::vector<Index> add_owners(const Program& program, const Attribution& attribution,
                              const Fingerprints& prints, std::span<const Remainder> remainders,
                              Ledger& ledger) {
  const StageTimer timer("name owners");
  const PageMeter pages(program.image);
  const std::vector<Index> served = find_served(program);
  const SharedAddresses overlays(program.image, program.layout);
  std::vector<Index> owner_of;
  std::vector<Text> operators;
  ledger.owners.reserve(program.entity_count() + remainders.size());
  const auto add = [&](const Owner& owner, Index label) {
    owner_of.push_back(static_cast<Index>(ledger.owners.size()));
    ledger.owners.push_back(owner);
    operators.push_back(attribution.labels[label].op);
  };

  for (Index entity = 0; entity < program.entity_count(); ++entity) {
    if (served[entity] != kNoIndex && program.entity(entity).kind == OwnerKind::Constant) {
      owner_of.push_back(served[entity]);
      continue;
    }
    Owner owner = owner_of_entity(program, entity, prints, overlays, ledger.texts);
    // Maps list merged strings under the first object that has any, or under none.
    owner.serves = served[entity];
    if (owner.kind != program.entity(entity).kind) {
      ledger.aliases.push_back({entity, ledger.texts.intern(program.entity(entity).name)});
    } else if (owner.serves != kNoIndex) {
      const Owner& user = ledger.owners[owner.serves];
      owner.source = user.source;
      if (user.object != kNoIndex) owner.object = user.object;
    }
    add(owner, attribution.part_labels[program.graph.first_part(entity)]);
  }
  for (const Remainder& remainder : remainders) {
    const Section& section = program.image.sections[remainder.section];
    const bool has_object = remainder.object != kNoIndex;
    add({.key = mix(has_object ? 2 : 3, hash_text(section.name)),
         .address = section.address,
         .object = remainder.object,
         .kind = has_object ? OwnerKind::Leftover : OwnerKind::Unowned},
        has_object ? attribution.object_labels[remainder.object] : 0);
  }

  for (const EntityAlias& alias : program.layout.aliases) {
    ledger.aliases.push_back({alias.entity, ledger.texts.intern(alias.name)});
  }
  std::stable_sort(ledger.aliases.begin(), ledger.aliases.end(),
                   [](const Alias& a, const Alias& b) { return a.owner < b.owner; });
  if (program.rulebook->has_groups()) add_groups(program, operators, ledger);
  return owner_of;
}

}  // namespace sizediff
