#include "code/layout/unnamed_functions.h"

#include <algorithm>

#include "code/isa/code_padding.h"
#include "code/layout/function_starts.h"
#include "read/map/section_names.h"

namespace sizediff {
namespace {

bool holds_code(const Section& section, const InputSection* input) {
  return (input != nullptr ? input->content : section.content) == Content::Code &&
         section.purpose != Purpose::Stubs;
}

}  // namespace

FunctionBounds::FunctionBounds(const Memory& memory, const Placements& placements,
                               std::vector<AddressRange> unwound)
    : unwound_(std::move(unwound)),
      entries_span_functions_(memory.image().target.architecture == Architecture::Arm) {
  std::erase_if(unwound_, [](const AddressRange& range) { return range.size == 0; });
  std::sort(unwound_.begin(), unwound_.end(), [](const AddressRange& a, const AddressRange& b) {
    return a.address != b.address ? a.address < b.address : a.size < b.size;
  });
  const Detail& detail = memory.image().provenance.detail;
  if (!detail.symbol_table && detail.contents && detail.code) find_call_targets(memory, placements);
}

// Code without unwind entries is reached from other such code or from the entry point, so only
// those are searched.
void FunctionBounds::find_call_targets(const Memory& memory, const Placements& placements) {
  const Image& image = memory.image();
  const auto decoder = make_decoder(image.target);
  if (!decoder) return;
  Body body;
  FunctionStarts starts(memory);
  for (const Index index : memory.sections()) {
    const Section& section = image.sections[index];
    if (section.content != Content::Code || section.bytes.empty()) continue;
    const auto search = [&](Address start, Address end, const InputSection* input) {
      if (!holds_code(section, input)) return;
      // An input section that is named for a function holds no other.
      if (input != nullptr && !symbol_in_section_name(input->name).symbol.empty()) return;
      while (start < end) {
        const Address stop = start + std::min(end_of_function(start, end) - start, kLargestBody);
        if (entries_span_functions_ || !is_unwound_from(start) || start == image.entry) {
          const Extent stretch = {start, stop - start, index};
          decode_body(*decoder, memory, {&stretch, 1}, body);
          starts.search(body);
        }
        start = stop;
      }
    };
    placements.split(index, section.address, section.address + section.size, search);
  }
  called_ = starts.finish();
}

std::span<const AddressRange> FunctionBounds::unwound_from(Address address) const {
  return {std::partition_point(unwound_.begin(), unwound_.end(),
                               [&](const AddressRange& r) { return r.address < address; }),
          unwound_.end()};
}

bool FunctionBounds::is_unwound_from(Address address) const {
  const auto next = unwound_from(address);
  return !next.empty() && next[0].address == address;
}

Address FunctionBounds::end_of_function(Address address, Address limit) const {
  const auto next = unwound_from(address);
  if (!next.empty() && next[0].address == address) {
    limit = address + std::min(next[0].size, limit - address);
    if (!entries_span_functions_) return limit;
  } else if (!next.empty()) {
    limit = std::min(limit, next[0].address);
  }
  const auto called = std::upper_bound(called_.begin(), called_.end(), address);
  return called != called_.end() ? std::min(limit, *called) : limit;
}

void add_unnamed_functions(const Memory& memory, const Placements& placements,
                           const FunctionBounds& bounds, Layout& layout) {
  const Image& image = memory.image();
  // With a symbol table every function has a name, and what is left may be constants.
  const bool needs_unwind_entry = image.provenance.detail.symbol_table;
  std::vector<Extent> extents;
  for (const Index index : memory.sections()) {
    const Section& section = image.sections[index];
    if (section.content != Content::Code || section.bytes.empty()) continue;
    const auto cut = [&](Address start, Address end, const InputSection* input) {
      if (!holds_code(section, input)) return;
      while (start < end) {
        const Address stop = bounds.end_of_function(start, end);
        if (!bounds.is_unwound_from(start)) {
          const Bytes code = section.bytes.subspan(start - section.address, stop - start);
          start = needs_unwind_entry
                      ? stop
                      : start + leading_code_padding(code, image.target.architecture);
        }
        if (start < stop) {
          const Index entity = layout.add({.address = start,
                                           .object = placements.object_at(index, start),
                                           .open_ended = !bounds.has_sure_end(start)});
          extents.push_back({start, stop - start, index, entity});
        }
        start = stop;
      }
    };
    layout.for_each_gap(image, index, [&](Address start, Address end) {
      placements.split(index, start, end, cut);
    });
  }
  layout.add_extents(std::move(extents), memory);
}

}  // namespace sizediff
