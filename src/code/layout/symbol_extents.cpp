#include "code/layout/symbol_extents.h"

#include <algorithm>
#include <tuple>

#include "code/layout/cold_parts.h"
#include "read/map/section_names.h"

namespace sizediff {
namespace {

// Marks that linkers leave in their own tables, such as _GLOBAL_OFFSET_TABLE_, own nothing.
bool can_own(const Symbol& symbol, const Image& image) {
  if (symbol.section == kNoIndex || symbol.name.empty()) return false;
  const Section& section = image.sections[symbol.section];
  if (symbol.address - section.address >= section.size) return false;
  if (section.purpose == Purpose::Stubs && !section.bytes.empty()) return false;
  // gold gives these two the size of their tables.
  if (symbol.name == "_DYNAMIC" || symbol.name == "_GLOBAL_OFFSET_TABLE_") return false;
  if (symbol.size > 0) return true;
  // A script's label in a section that only skips addresses names no variable.
  if (section.measures == MeasureSet{}) return false;
  return section.content <= Content::Zero && section.purpose != Purpose::OffsetTable &&
         !lists_entry_points(section.purpose);
}

// It ends what lies before it, and is no name for what comes next. A label in code, or a variable
// whose size only a symbol table would give, can have such a name too.
bool marks_an_end(const Symbol& symbol, const Image& image) {
  if (symbol.size > 0 || symbol.kind == SymbolKind::Function) return false;
  const std::string_view prefix = !image.provenance.detail.symbol_table                     ? "__"
                                  : image.sections[symbol.section].content == Content::Code ? "_"
                                                                                            : "";
  return symbol.name.starts_with(prefix) && names_an_end(symbol.name);
}

// Of the symbols on one address, the first in this order owns the bytes.
bool is_preferred(const Symbol& a, const Symbol& b) {
  const auto rank = [](const Symbol& s) {
    return std::tuple(~s.size, s.kind == SymbolKind::Unknown, s.local, s.weak, s.name, s.source);
  };
  return rank(a) < rank(b);
}

std::vector<const Symbol*> sorted_owners(std::span<const Symbol> symbols, const Image& image) {
  struct Keyed {
    Address address;
    Index section;
    Index symbol;
  };
  std::vector<Keyed> keys;
  keys.reserve(symbols.size());
  for (Index i = 0; i < symbols.size(); ++i) {
    if (can_own(symbols[i], image)) keys.push_back({symbols[i].address, symbols[i].section, i});
  }
  std::sort(keys.begin(), keys.end(), [&](const Keyed& a, const Keyed& b) {
    if (a.section != b.section) return a.section < b.section;
    if (a.address != b.address) return a.address < b.address;
    return is_preferred(symbols[a.symbol], symbols[b.symbol]);
  });
  std::vector<const Symbol*> sorted;
  sorted.reserve(keys.size());
  for (const Keyed& key : keys) sorted.push_back(&symbols[key.symbol]);
  return sorted;
}

class SymbolSweep {
 public:
  SymbolSweep(const Memory& memory, const Placements& placements, const FunctionBounds& bounds,
              Layout& layout)
      : image_(memory.image()), placements_(placements), bounds_(bounds), layout_(layout) {}

  std::vector<Extent> run(const std::vector<const Symbol*>& symbols) {
    layout_.entities.reserve(symbols.size());
    for (auto first = symbols.begin(); first != symbols.end();) {
      const Symbol& symbol = **first;
      const auto next = std::find_if(first, symbols.end(), [&](const Symbol* other) {
        return other->section != symbol.section || other->address != symbol.address;
      });
      const Section& section = image_.sections[symbol.section];
      const bool last = next == symbols.end() || (*next)->section != symbol.section;
      const Address section_end = section.address + section.size;
      advance_to(symbol.address);
      open({first, next}, last ? section_end : (*next)->address);
      if (last) advance_to(section_end);
      first = next;
    }
    return std::move(extents_);
  }

 private:
  // Gives the bytes up to `address` to the open symbols, the innermost first.
  void advance_to(Address address) {
    while (!open_.empty()) {
      Extent extent = open_.back();
      const Address stop = std::min(extent.end(), address);
      if (stop > at_) {
        extent.address = at_;
        extent.size = stop - at_;
        extents_.push_back(extent);
        at_ = stop;
      }
      if (open_.back().end() > address) break;
      open_.pop_back();
    }
    at_ = address;
  }

  std::uint64_t size_of(const Symbol& symbol, Address next_symbol) const {
    const Section& section = image_.sections[symbol.section];
    if (symbol.size > 0) {
      return std::min(symbol.size, section.address + section.size - symbol.address);
    }
    // A label inside a symbol does not cut it.
    if (!open_.empty()) return 0;
    Address end = next_symbol;
    const auto inputs = placements_.from(symbol.section, symbol.address);
    if (!inputs.empty() && inputs[0].address > symbol.address) {
      end = std::min(end, inputs[0].address);
    } else if (!inputs.empty()) {
      if (inputs[0].content == Content::Padding || inputs[0].content == Content::String) return 0;
      end = std::min(end, inputs[0].address + inputs[0].size);
    }
    if (section.mapped && section.content == Content::Code) {
      end = bounds_.end_of_function(symbol.address, end);
    }
    return end - symbol.address;
  }

  Content content_of(const Symbol& symbol, std::uint64_t size) const {
    const Section& section = image_.sections[symbol.section];
    Content content = section.content;
    if (content == Content::Code && symbol.kind != SymbolKind::Function) {
      const InputSection* input = placements_.at(symbol.section, symbol.address);
      if (symbol.kind == SymbolKind::Variable || (input != nullptr && input->content != content)) {
        content = Content::Data;
      }
    } else if (content == Content::Data && symbol.kind == SymbolKind::Function) {
      return Content::Code;
    }
    if (content == Content::Data && !section.writable && !section.bytes.empty() && size > 2) {
      const auto text =
          leading_string(section.bytes.subspan(symbol.address - section.address, size));
      if (text && text->size() + 1 == size) return Content::String;
    }
    return content;
  }

  void open(std::span<const Symbol* const> names, Address next_symbol) {
    const auto owner = std::find_if(names.begin(), names.end(),
                                    [&](const Symbol* it) { return !marks_an_end(*it, image_); });
    if (owner == names.end()) return;
    const Symbol& symbol = **owner;
    const std::uint64_t size = size_of(symbol, next_symbol);
    if (size == 0) return;
    const Content content = content_of(symbol, size);
    Entity entity = {symbol.name,
                     symbol.address,
                     placements_.object_at(symbol.section, symbol.address),
                     symbol.source,
                     content == Content::Code ? OwnerKind::Function : OwnerKind::Variable,
                     false,
                     symbol.local,
                     symbol.weak,
                     symbol.hidden,
                     symbol.open_ended};
    const auto index = static_cast<Index>(layout_.entities.size());
    std::string_view previous = symbol.name;
    for (const Symbol* other : names) {
      entity.exported |= other->exported;
      const bool is_mark =
          (other->size == 0 && symbol.size > 0 && other->kind == SymbolKind::Unknown) ||
          marks_an_end(*other, image_);
      if (other->name == previous || other->name == symbol.name || is_mark) continue;
      layout_.aliases.push_back({index, other->name});
      previous = other->name;
    }
    layout_.add(entity);
    open_.push_back({symbol.address, size, symbol.section, index, ExtentKind::Body, content});
  }

  const Image& image_;
  const Placements& placements_;
  const FunctionBounds& bounds_;
  Layout& layout_;
  std::vector<Extent> extents_;
  std::vector<Extent> open_;
  Address at_ = 0;
};

}  // namespace

void add_symbols(std::vector<Symbol> symbols, const Memory& memory, const Placements& placements,
                 const FunctionBounds& bounds, Layout& layout) {
  std::vector<Extent> extents =
      SymbolSweep(memory, placements, bounds, layout).run(sorted_owners(symbols, memory.image()));
  join_cold_parts(layout, extents);
  layout.add_extents(std::move(extents), memory);
}

}  // namespace sizediff
