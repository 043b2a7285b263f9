#include "ledger/data_use.h"

#include <algorithm>

#include "attribute/only_read.h"
#include "base/stage_timer.h"
#include "ledger/formatting.h"

namespace sizediff {
namespace {

// A format may be short, and lie in an array of its own or in a table. Other data has a percent
// sign here and there, so only a run of text counts.
Formatting formatting_in(std::string_view data) {
  constexpr std::size_t kLargestTable = 4096;
  if (data.size() > kLargestTable || data.find('%') == data.npos) return Formatting::None;
  const bool is_text = std::ranges::all_of(data, [](char c) {
    return c == '\0' || c == '\n' || c == '\r' || c == '\t' || c == '\x1b' ||
           (c >= ' ' && c <= '~');
  });
  return is_text ? formatting_of(data) : Formatting::None;
}

}  // namespace

Formatting formatting_of(std::string_view text) {
  Formatting most = Formatting::None;
  for (std::size_t at = text.find('%'); at != text.npos; at = text.find('%', at + 1)) {
    const std::size_t start = at + 1;
    const std::size_t length = text.find_first_not_of("0123456789$-+ #'.*", start);
    at = text.find_first_not_of("hljztLq", length);
    if (at == text.npos) break;
    const bool is_float = std::string_view("aAeEfFgG").find(text[at]) != text.npos;
    if (!is_float && std::string_view("diouxXcspn").find(text[at]) == text.npos) continue;
    // "50% faster" is no format.
    if (text.substr(start, length - start) == " " && at + 1 < text.size() && text[at + 1] >= 'a' &&
        text[at + 1] <= 'z') {
      continue;
    }
    const std::string_view size = text.substr(length, at - length);
    const bool is_extended = (!size.empty() && size != "h" && size != "l") ||
                             text.substr(start, length - start).find('$') != text.npos ||
                             text[at] == 'a' || text[at] == 'A' || text[at] == 'F';
    most = formatting_with(asks_for_floats(most) || is_float,
                           asks_for_extensions(most) || is_extended);
  }
  return most;
}

void add_data_use(const Program& program, std::span<const Index> owner_of, Ledger& ledger) {
  const StageTimer timer("see how data is used");
  for (Index i = 0; i < program.entity_count(); ++i) {
    const Entity& entity = program.entity(i);
    if (entity.kind == OwnerKind::Function || entity.kind == OwnerKind::Import) continue;
    Formatting asked = Formatting::None;
    const Extent* extent = program.layout.extent_at(entity.address);
    if (entity.kind == OwnerKind::String) {
      asked = formatting_of(entity.name);
    } else if (extent != nullptr && extent->entity == i) {
      const std::string_view data = as_text(program.memory.bytes_from(entity.address));
      asked = formatting_in(data.substr(0, extent->size));
    }
    Formatting& known = ledger.owners[owner_of[i]].formatting;
    if (asked == Formatting::None) continue;
    known = formatting_with(asks_for_floats(known) || asks_for_floats(asked),
                            asks_for_extensions(known) || asks_for_extensions(asked));
  }
  for (const Index entity : variables_only_read(program)) {
    ledger.owners[owner_of[entity]].is_only_read = true;
  }
}

}  // namespace sizediff
