#include "attribute/overlays.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/parallel.h"

namespace sizediff {
namespace {

// What each inlined function's name says, by its number in the image's texts.
std::vector<Label> read_inlined_names(const Program& program, std::span<const OperatorSeed> seeds,
                                      TextPool& texts) {
  const Image& image = program.image;
  std::vector<Text> names;
  names.reserve(image.inlined_calls.size());
  for (const DebugRange& call : image.inlined_calls) names.push_back(call.name);
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<NameFacts> facts(names.size());
  parallel_for(names.size(), [&](std::size_t i, unsigned) {
    facts[i] = program.rulebook->read_name(image.texts[names[i]], {});
  });

  std::unordered_map<std::string, Text> by_key;
  Text last = Text::Empty;
  for (const OperatorSeed& seed : seeds) {
    if (is_named(seed.op) && std::exchange(last, seed.op) != seed.op) {
      by_key.emplace(program.rulebook->operator_key(texts[seed.op]), seed.op);
    }
  }

  std::vector<Label> labels(image.texts.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    Label& label = labels[static_cast<Index>(names[i])];
    const NameFacts& name = facts[i];
    if (!name.kernel.empty() && !name.library) {
      const auto known = by_key.find(program.rulebook->operator_key(name.kernel));
      label.op = known != by_key.end() ? known->second : texts.intern(name.kernel);
      label.op_evidence = LabelEvidence::DebugInfo;
    }
    if (!name.dtypes.empty() && !name.kernel.empty()) {
      for (const std::string& dtype : name.dtypes)
        label.instantiation.push_back(texts.intern(dtype));
      label.dtype = label.instantiation[0];
      label.dtype_evidence = LabelEvidence::DebugInfo;
    }
  }
  return labels;
}

// The outermost call that says something decides; those inside it fill in what it leaves open.
void add_inlined_calls(const Image& image, std::span<const Label> labels,
                       std::vector<Overlay>& overlays) {
  std::vector<Overlay> open;
  Address at = 0;
  const auto advance_to = [&](Address address) {
    while (!open.empty()) {
      const Address end = open.back().address + open.back().size;
      const Address stop = std::min(end, address);
      if (stop > at) overlays.push_back({at, stop - at, open.back().label});
      at = std::max(at, stop);
      if (end > address) break;
      open.pop_back();
    }
    at = std::max(at, address);
  };
  for (const DebugRange& call : image.inlined_calls) {
    Overlay overlay = {call.address, call.size, labels[static_cast<Index>(call.name)]};
    if (overlay.label == Label{}) continue;
    advance_to(call.address);
    if (!open.empty()) overlay.label = overlay.over(open.back().label);
    open.push_back(overlay);
  }
  advance_to(~Address{0});
}

}  // namespace

Label Overlay::over(Label below) const {
  if (is_named(label.op) && !is_named(below.op)) {
    below.op = label.op;
    below.op_evidence = label.op_evidence;
    if (below.role == Role::None) below.role = Role::Compute;
    if (label.role == Role::Registration) below.role = label.role;
  }
  // Code that several cases share names just one of them in the debug info.
  if (is_named(label.dtype) && below.dtype == Text::Empty && below.role != Role::Error) {
    below.dtype = label.dtype;
    below.instantiation = label.instantiation;
    below.dtype_evidence = label.dtype_evidence;
  }
  return below;
}

std::vector<Overlay> find_overlays(const Program& program,
                                   std::span<const Registration> registrations,
                                   std::span<const OperatorSeed> seeds, TextPool& texts) {
  std::vector<Overlay> overlays;
  for (const Registration& registration : registrations) {
    if (registration.entry.size == 0) continue;
    overlays.push_back({registration.entry.address,
                        registration.entry.size,
                        {.op = texts.intern(registration.op),
                         .role = Role::Registration,
                         .op_evidence = LabelEvidence::Registration}});
  }
  if (!program.image.inlined_calls.empty() && !program.rulebook->runtimes().empty()) {
    add_inlined_calls(program.image, read_inlined_names(program, seeds, texts), overlays);
  }
  std::stable_sort(overlays.begin(), overlays.end(),
                   [](const Overlay& a, const Overlay& b) { return a.address < b.address; });
  Address end = 0;
  std::erase_if(overlays, [&](const Overlay& overlay) {
    if (overlay.address < end) return true;
    end = overlay.address + overlay.size;
    return false;
  });
  return overlays;
}

}  // namespace sizediff
