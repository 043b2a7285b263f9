#include "attribute/program.h"

#include "attribute/entity_names.h"
#include "attribute/unnamed_data.h"
#include "code/layout/page_meter.h"

namespace sizediff {
namespace {

Layout lay_out_image(Program& program) {
  const PageMeter pages(program.image);
  Layout layout = lay_out(program.memory, program.placements);
  program.image.symbols = std::vector<Symbol>();
  program.image.unwound_ranges = std::vector<AddressRange>();
  return layout;
}

PartGraph link_parts(Program& program) {
  add_unnamed_data(program.memory, program.placements, program.code, program.pointers,
                   program.layout);
  PartGraph graph(program.memory, program.layout, program.code, program.pointers);
  program.code.drop_references();
  return graph;
}

}  // namespace

Program::Program(Image build, const Rules& rules)
    : image(std::move(build)),
      memory(image),
      placements(image),
      rulebook(open_rulebook(image, rules)),
      layout(lay_out_image(*this)),
      names(read_names(image, layout, *rulebook)),
      code(trace_code(memory, layout, *rulebook, names)),
      pointers(find_data_pointers(memory, layout)),
      graph(link_parts(*this)) {}

const NameFacts& Program::name(Index entity) const {
  static const NameFacts kNameless;
  return entity < names.size() ? names[entity] : kNameless;
}

std::string_view Program::text_of(Index index) const {
  const Entity& e = entity(index);
  if (e.kind == OwnerKind::String) return e.name;
  const Extent* extent = e.kind == OwnerKind::Variable ? layout.extent_at(e.address) : nullptr;
  if (extent == nullptr || extent->entity != index || extent->content != Content::String) return {};
  return leading_string(memory.bytes_from(e.address)).value_or("");
}

}  // namespace sizediff
