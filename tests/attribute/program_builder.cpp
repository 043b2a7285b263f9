#include "attribute/program_builder.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "attribute/dtype_switches.h"

namespace sizediff::test {
namespace {

constexpr Address kCode = 0x10000;
constexpr Address kConstants = 0x80000;
constexpr std::uint64_t kFunctionSize = 0x100;

template <typename T>
Stored<T> stored(const std::vector<T>& items) {
  return {items.data(), items.size()};
}

}  // namespace

ProgramBuilder& ProgramBuilder::function(const std::string& name) {
  functions_.push_back({.handle = name, .name = name});
  return *this;
}

ProgramBuilder& ProgramBuilder::kernel(const std::string& name) {
  functions_.push_back({name, "torch::executor::native::" + name + "(KernelRuntimeContext&)"});
  return *this;
}

ProgramBuilder& ProgramBuilder::refers(const std::string& target, Access access) {
  Function& last = functions_.back();
  last.targets.push_back(target);
  last.references.push_back(
      {.zone = static_cast<std::uint16_t>(last.zones.size() - 1), .access = access});
  return *this;
}

ProgramBuilder& ProgramBuilder::calls(const std::string& name) {
  return refers(name, Access::Call);
}

ProgramBuilder& ProgramBuilder::uses_string(const std::string& text) {
  if (std::count(strings_.begin(), strings_.end(), text) == 0) strings_.push_back(text);
  return refers(text, Access::Pointer);
}

ProgramBuilder& ProgramBuilder::registers(const std::string& op, const std::string& function) {
  registered_.push_back({op, function, static_cast<Index>(functions_.size() - 1)});
  return uses_string(op).refers(function, Access::Pointer);
}

ProgramBuilder& ProgramBuilder::switches(Switch found) {
  if (found.own == 0) found.own = found.live;
  if (found.case_count == 0) found.case_count = static_cast<std::uint8_t>(std::popcount(found.own));
  found.within = functions_.back().zones.back().path;
  functions_.back().switches.push_back(found);
  return *this;
}

ProgramBuilder& ProgramBuilder::in_tests() {
  Function& last = functions_.back();
  last.zones.push_back({.path = last.switches.back().within,
                        .dispatches = static_cast<std::uint16_t>(last.switches.size() - 1)});
  return *this;
}

ProgramBuilder& ProgramBuilder::in_case(Lanes lanes) {
  Function& last = functions_.back();
  last.zones.push_back({.path = static_cast<std::uint16_t>(last.paths.size())});
  last.paths.push_back(
      {lanes, last.switches.back().within, static_cast<std::uint16_t>(last.switches.size() - 1)});
  return *this;
}

ProgramBuilder& ProgramBuilder::on_error() {
  std::vector<Zone>& zones = functions_.back().zones;
  zones.push_back({.path = zones.back().path, .error = true});
  return *this;
}

Index ProgramBuilder::entity_of(const std::string& name) const {
  for (Index i = 0; i < functions_.size(); ++i) {
    if (functions_[i].handle == name) return i;
  }
  const auto text = std::find(strings_.begin(), strings_.end(), name);
  if (text == strings_.end()) throw std::logic_error("nothing is called " + name);
  return static_cast<Index>(functions_.size() + (text - strings_.begin()));
}

CodeGraph ProgramBuilder::trace(const Layout& layout, const EntityNames& names) {
  CodeGraph code;
  for (Function& f : functions_) {
    for (std::size_t i = 0; i < f.targets.size(); ++i) {
      f.references[i].entity = entity_of(f.targets[i]);
      f.references[i].target = layout.entities[f.references[i].entity].address;
    }
    code.behaviours.push_back(names[static_cast<Index>(code.functions.size())].behaviour);
    code.functions.push_back({.zones = stored(f.zones),
                              .references = stored(f.references),
                              .switches = stored(f.switches),
                              .paths = stored(f.paths)});
  }
  for (const Registered& pair : registered_) {
    code.named_functions.push_back({layout.entities[entity_of(pair.op)].address,
                                    layout.entities[entity_of(pair.function)].address, 0, pair.by});
  }
  return code;
}

const Program& ProgramBuilder::program() {
  if (program_) return *program_;
  static const Rules rules = load_rules();
  for (const std::string& text : strings_) constants_ += text + '\0';
  image_.sections = {{.address = kCode,
                      .size = kFunctionSize * functions_.size(),
                      .content = Content::Code,
                      .mapped = true},
                     {.address = kConstants,
                      .size = constants_.size(),
                      .bytes = as_bytes(constants_),
                      .mapped = true}};
  const Memory memory(image_);

  Layout layout;
  std::vector<Symbol> symbols;
  std::vector<Extent> extents;
  for (const Function& f : functions_) {
    const Address address = kCode + kFunctionSize * symbols.size();
    symbols.push_back({.name = f.name});
    extents.push_back({address, kFunctionSize, 0, layout.add({f.name, address})});
  }
  std::unique_ptr<const Rulebook> rulebook = open_rulebook(image_, symbols, rules);
  EntityNames names = read_names(image_, layout, *rulebook);
  Address at = kConstants;
  for (const std::string& text : strings_) {
    const Index entity = layout.add({.name = text, .address = at, .kind = OwnerKind::String});
    extents.push_back({at, text.size() + 1, 1, entity, ExtentKind::Body, Content::String});
    at += text.size() + 1;
  }
  layout.add_extents(extents, memory);

  CodeGraph code = trace(layout, names);
  PartGraph graph(memory, layout, code, {});
  return program_.emplace(Program{image_,
                                  memory,
                                  Placements(image_),
                                  std::move(rulebook),
                                  std::move(layout),
                                  std::move(names),
                                  std::move(code),
                                  {},
                                  std::move(graph)});
}

const Attribution& ProgramBuilder::attribution() {
  return attribution_ ? *attribution_ : attribution_.emplace(attribute(program()));
}

const Label& ProgramBuilder::label(const std::string& name, Index zone) {
  const Index part = program().graph.first_part(entity_of(name)) + zone;
  return attribution().labels[attribution().part_labels[part]];
}

std::string ProgramBuilder::describe(const std::string& name, Index zone) {
  const Label& found = label(name, zone);
  const TextPool& texts = attribution().texts;
  std::vector<std::string_view> words = dtypes_in(found.instantiation, texts);
  if (words.empty()) words.push_back(texts[found.dtype]);
  words.insert(words.begin(), texts[found.op]);
  words.push_back(found.role == Role::None ? "" : name_of(found.role));
  std::replace(words.begin(), words.end(), std::string_view(), std::string_view("-"));
  return fmt::format("{}", fmt::join(words, " "));
}

SwitchRule ProgramBuilder::rule(const std::string& name, Index number) {
  std::vector<OperatorLabel> operators;
  for (Index entity = 0; entity < program().entity_count(); ++entity) {
    const Index part = program().graph.first_part(entity);
    operators.push_back({attribution().labels[attribution().part_labels[part]].op});
  }
  return DtypeSwitches(program(), operators).of(entity_of(name))[number].rule;
}

}  // namespace sizediff::test
