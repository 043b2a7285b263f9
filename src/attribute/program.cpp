#include "attribute/program.h"

#include "attribute/coincidences.h"
#include "attribute/open_variables.h"
#include "attribute/stripped/recovered_names.h"
#include "attribute/unnamed_data.h"
#include "base/heap.h"
#include "code/sharing/shared_work.h"

namespace sizediff {

Program trace_program(const Image& image, std::vector<Symbol> symbols,
                      std::vector<AddressRange> unwound_ranges, const Rules& rules,
                      std::span<const AddressRange> plain_data,
                      std::shared_ptr<SharedWork> shared) {
  Memory memory(image);
  Placements placements(image);
  std::unique_ptr<const Rulebook> rulebook = open_rulebook(image, symbols, rules);
  const EndMarkers markers(image, symbols);
  Layout layout = lay_out(memory, placements, std::move(symbols), std::move(unwound_ranges));
  EntityNames names = read_names(image, layout, *rulebook, shared ? &shared->names : nullptr);
  CodeGraph code = trace_code(memory, layout, *rulebook, names, shared ? &shared->traces : nullptr);
  shared.reset();
  close_open_variables(memory, code, layout);
  std::vector<Pointer> pointers = find_data_pointers(memory, layout);
  drop_numbers(pointers, plain_data, image, layout, *rulebook);
  add_unnamed_data(memory, placements, code, pointers, layout);
  ClassTree classes;
  std::map<Index, LabelEvidence> recovered;
  if (image.provenance.detail.code && !image.provenance.detail.symbol_table) {
    classes = find_classes(memory, layout);
    for (auto& [entity, name] :
         recover_names({memory, layout, *rulebook, names, code}, classes, rules)) {
      names.assign(entity, std::move(name.facts));
      recovered[entity] = name.evidence;
    }
  }
  PartGraph graph(memory, layout, code, pointers, markers);
  code.drop_references();
  give_back_freed_memory();
  return {image,
          std::move(memory),
          std::move(placements),
          std::move(rulebook),
          std::move(layout),
          std::move(names),
          std::move(code),
          std::move(pointers),
          std::move(graph),
          std::move(classes),
          std::move(recovered)};
}

std::string_view Program::text_of(Index index) const {
  const Entity& e = entity(index);
  if (e.kind == OwnerKind::String) return e.name;
  const Extent* extent = e.kind == OwnerKind::Variable ? layout.extent_at(e.address) : nullptr;
  if (extent == nullptr || extent->entity != index || extent->content != Content::String) return {};
  return leading_string(memory.bytes_from(e.address)).value_or("");
}

}  // namespace sizediff
