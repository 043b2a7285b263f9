#include "read/model/find_models.h"

#include <algorithm>
#include <map>

#include "base/stage_timer.h"
#include "read/byte_reader.h"
#include "read/cuda/fatbins.h"

namespace sizediff {
namespace {

// A runtime has its mark as a string once or twice. Each try can cost a pass over the section.
constexpr int kMostFalseStarts = 100;
constexpr std::size_t kMostModels = 1000;

struct Start {
  Index section = 0;
  bool has_symbol = false;
  // 0 where no symbol gives it.
  std::uint64_t size = 0;
};

bool can_hold_model(const Section& section) {
  return section.mapped && !section.bytes.empty() &&
         (section.content == Content::Data || section.content == Content::Code);
}

Bytes bytes_from(const Section& section, Address address) {
  return section.bytes.subspan(std::min<std::uint64_t>(address - section.address, section.size));
}

std::map<Address, Start> possible_starts(const Image& image) {
  std::map<Address, Start> starts;
  for (const Symbol& symbol : image.symbols) {
    if (symbol.kind == SymbolKind::Function || symbol.section == kNoIndex) continue;
    const Section& section = image.sections[symbol.section];
    if (!can_hold_model(section) || !recognise_model(bytes_from(section, symbol.address))) continue;
    Start& start = starts.try_emplace(symbol.address, Start{symbol.section, true}).first->second;
    start.size = std::max(start.size, symbol.size);
  }
  for (Index i = 0; i < image.sections.size(); ++i) {
    const Section& section = image.sections[i];
    // Only the scripts of programs at fixed addresses put constants among the code.
    if (section.content == Content::Code && image.target.position_independent) continue;
    if (!can_hold_model(section)) continue;
    for (const Bytes bytes : bytes_around_fatbins(image, i)) {
      const Address start = section.address + (bytes.data() - section.bytes.data());
      for (const std::size_t place : marked_places(bytes))
        starts.try_emplace(start + place, Start{i});
    }
  }
  return starts;
}

// `bytes` end with the variable, if `is_variable`, or else with the section.
std::optional<Model> model_at(Bytes bytes, bool is_variable, int& false_starts) {
  const std::optional<ModelFormat> format = recognise_model(bytes);
  const bool has_mark = format != ModelFormat::Onnx;
  if (!format || (!has_mark && !is_variable)) return std::nullopt;
  Model model = {*format};
  try {
    model = read_model(bytes, *format);
  } catch (const Damage& damage) {
    // A variable that starts with a mark is meant as a model, and the runtime will fail on it too.
    if (!is_variable) {
      ++false_starts;
      return std::nullopt;
    }
    model.damage = damage.what();
  }
  if (!has_mark && model.calls.empty()) return std::nullopt;
  if (is_variable) model.size = bytes.size();
  return model;
}

}  // namespace

std::vector<FoundModel> find_models(Image& image) {
  const StageTimer timer("find models");
  std::vector<FoundModel> found;
  int false_starts = 0;
  Address taken = 0;
  for (const auto& [address, start] : possible_starts(image)) {
    if (found.size() == kMostModels) break;
    if (address < taken || (start.size == 0 && false_starts > kMostFalseStarts)) continue;
    Bytes bytes = bytes_from(image.sections[start.section], address);
    if (start.size > 0) bytes = bytes.first(std::min<std::uint64_t>(start.size, bytes.size()));
    std::optional<Model> model = model_at(bytes, start.size > 0, false_starts);
    if (!model) continue;
    taken = address + model->size;
    if (!start.has_symbol) {
      image.symbols.push_back({.name = kNamelessModel,
                               .address = address,
                               .size = model->size,
                               .section = start.section,
                               .kind = SymbolKind::Variable,
                               .local = true});
    }
    found.push_back({address, std::make_shared<const Model>(std::move(*model))});
  }
  for (const InputFile& file : image.files) file.release_pages();
  return found;
}

}  // namespace sizediff
