#include "attribute/gpu_kernels.h"

#include <map>

#include "attribute/operator_seeds.h"
#include "base/parallel.h"
#include "base/stage_timer.h"
#include "names/gpu_names.h"
#include "read/cuda/fatbins.h"

namespace sizediff {
namespace {

std::vector<NameFacts> read_gpu_names(const Program& program, const Fatbins& fatbins) {
  std::vector<Index> objects(fatbins.names.size(), kNoIndex);
  for (const Fatbin& fatbin : fatbins.all) {
    const Index object = program.placements.object_at(fatbin.section, fatbin.address);
    for (const FatbinEntry& entry : fatbin.entries) {
      for (const EntryPart& part : entry.parts) objects[static_cast<Index>(part.name)] = object;
    }
  }
  std::vector<NameFacts> facts(objects.size());
  parallel_for(facts.size(), [&](std::size_t i, unsigned) {
    if (Text{static_cast<Index>(i)} <= Text::Padding) return;
    facts[i] = program.rulebook->read_gpu_name(
        fatbins.names[Text{static_cast<Index>(i)}],
        objects[i] != kNoIndex ? std::string_view(program.image.objects[objects[i]].member) : "");
  });
  return facts;
}

// Of an operator's spellings, the host's stands for all, and else the first in the alphabet.
std::map<std::string, Text> spell_operators(const Program& program,
                                            std::span<const NameFacts> facts,
                                            Attribution& attribution) {
  std::map<std::string, Text> spellings;
  for (const NameFacts& name : facts) {
    if (!name.kernel.empty()) spellings.try_emplace(name.kernel);
  }
  std::map<std::string, Text> by_key;
  std::vector<bool> is_seen(attribution.texts.size());
  for (const Index label : attribution.part_labels) {
    const Text op = attribution.labels[label].op;
    if (!is_named(op) || is_seen[static_cast<Index>(op)]) continue;
    is_seen[static_cast<Index>(op)] = true;
    by_key.emplace(program.rulebook->operator_key(attribution.texts[op]), op);
  }
  for (auto& [kernel, op] : spellings) {
    Text& known = by_key[program.rulebook->operator_key(kernel)];
    if (known == Text::Empty) known = attribution.texts.intern(kernel);
    op = known;
  }
  return spellings;
}

std::vector<Index> label_names(const Program& program, const Fatbins& fatbins,
                               Attribution& attribution) {
  const std::vector<NameFacts> facts = read_gpu_names(program, fatbins);
  const std::map<std::string, Text> operators = spell_operators(program, facts, attribution);
  std::vector<Index> labels;
  labels.reserve(facts.size());
  for (const NameFacts& name : facts) {
    Label label;
    if (!name.kernel.empty()) {
      label = {.op = operators.at(name.kernel),
               .role = Role::Compute,
               .op_evidence = LabelEvidence::Name};
    }
    for (const std::string& dtype : name.dtypes) {
      label.instantiation.push_back(attribution.texts.intern(dtype));
      label.dtype = label.instantiation[0];
      label.dtype_evidence = LabelEvidence::Name;
    }
    labels.push_back(attribution.labels.intern(label));
  }
  return labels;
}

class HostFinder {
 public:
  HostFinder(const Program& program, Attribution& attribution, GpuAttribution& found)
      : program_(program), fatbins_(*program.image.fatbins), attribution_(attribution), it_(found) {
    it_.kernels.resize(program.entity_count());
  }

  void run() {
    for (Index entity = 0; entity < program_.entity_count(); ++entity) follow_name(entity);
    for (Index entity = 0; entity < program_.entity_count(); ++entity) {
      if (program_.entity(entity).kind != OwnerKind::Function) continue;
      const PartGraph& graph = program_.graph;
      for (Index part = graph.first_part(entity); part < graph.first_part(entity + 1); ++part) {
        follow_registrations(part);
      }
    }
    for (const Index entity : program_.graph.order()) follow_referrer(entity);
    for (Index entity = 0; entity < program_.entity_count(); ++entity) relabel(entity);
  }

 private:
  Text kernel_called(std::string_view name) const {
    const std::optional<Text> text = fatbins_.names.find(without_static_mark(name));
    return text && fatbins_.is_kernel[static_cast<Index>(*text)] ? *text : Text::Empty;
  }

  // A C name may be anything's, unless it is seen to be registered.
  void follow_name(Index index) {
    const Entity& entity = program_.entity(index);
    if (entity.kind == OwnerKind::Import || entity.name.find("_Z") == std::string_view::npos)
      return;
    const std::string_view launched = kernel_of_stub(entity.name);
    it_.kernels[index] = kernel_called(launched.empty() ? entity.name : launched);
  }

  // The call that registers a kernel is given its name and the function that stands for it.
  void follow_registrations(Index part) {
    const std::span<const Link> links = program_.graph.links_of_part(part);
    for (auto first = links.begin(); first != links.end();) {
      auto last = std::find_if(first, links.end(),
                               [](const Link& link) { return link.access == Access::Call; });
      if (last != links.end()) ++last;
      follow_call(part, {first, last});
      first = last;
    }
  }

  void follow_call(Index part, std::span<const Link> links) {
    Index name = kNoIndex;
    Index function = kNoIndex;
    for (const Link& link : links) {
      const OwnerKind kind = program_.entity(link.to).kind;
      if (link.access == Access::Call || (kind != OwnerKind::String && kind != OwnerKind::Function))
        continue;
      Index& only = kind == OwnerKind::String ? name : function;
      if (only != kNoIndex && only != link.to) return;
      only = link.to;
    }
    if (name == kNoIndex || function == kNoIndex) return;
    const Text kernel = kernel_called(program_.entity(name).name);
    if (kernel == Text::Empty) return;
    it_.kernels[name] = it_.kernels[function] = kernel;
    follow_stand_in(function);
    if (const Index label = label_for(kernel, Role::Registration); label != 0) {
      it_.registrations.push_back({part, label, static_cast<Index>(links.size())});
    }
  }

  // It calls the stub, which passes its address on to the runtime.
  void follow_stand_in(Index function) {
    const std::span<const Link> links = program_.graph.links_of(function);
    if (links.size() != 1 || program_.entity(links[0].to).kind != OwnerKind::Function) return;
    if (std::ranges::count(program_.graph.links_of(links[0].to), function, &Link::to) > 0) {
      it_.kernels[links[0].to] = it_.kernels[function];
    }
  }

  void follow_referrer(Index index) {
    const Entity& entity = program_.entity(index);
    const Index referrer = program_.graph.sole_referrer(index);
    if (referrer == kNoIndex || it_.kernels[index] != Text::Empty) return;
    if (entity.name.empty() || is_launch_stub(entity.name))
      it_.kernels[index] = it_.kernels[referrer];
  }

  Index label_for(Text kernel, Role role) {
    Label label = attribution_.labels[it_.labels[static_cast<Index>(kernel)]];
    if (label.role != Role::None || role == Role::Error) label.role = role;
    return attribution_.labels.intern(label);
  }

  void relabel(Index entity) {
    const Text kernel = it_.kernels[entity];
    if (it_.labels[static_cast<Index>(kernel)] == 0) return;
    const PartGraph& graph = program_.graph;
    for (Index part = graph.first_part(entity); part < graph.first_part(entity + 1); ++part) {
      Index& label = attribution_.part_labels[part];
      const bool fails = attribution_.labels[label].role == Role::Error;
      label = label_for(kernel, fails ? Role::Error : Role::Registration);
    }
  }

  const Program& program_;
  const Fatbins& fatbins_;
  Attribution& attribution_;
  GpuAttribution& it_;
};

}  // namespace

GpuAttribution attribute_gpu_code(const Program& program, Attribution& attribution) {
  if (program.image.fatbins == nullptr) return {};
  const StageTimer timer("label GPU code");
  GpuAttribution found = {label_names(program, *program.image.fatbins, attribution)};
  HostFinder(program, attribution, found).run();
  return found;
}

}  // namespace sizediff
