#include "code/flow/outlined_code.h"

#include <algorithm>

namespace sizediff {

std::span<const Instruction> OutlinedCode::at(Address address) {
  constexpr std::uint64_t kLongestRun = 96;
  if (memory_.image().target.architecture == Architecture::X86_64) return {};
  const Extent* extent = layout_.extent_at(address);
  if (extent == nullptr || extent->address != address || extent->size > kLongestRun ||
      extent->kind != ExtentKind::Body || extent->content != Content::Code ||
      memory_.bytes_from(address).size() < extent->size) {
    return {};
  }
  const std::string_view name = layout_.entities[extent->entity].name;
  if (!name.empty() && !name.starts_with("OUTLINED_FUNCTION")) return {};

  const auto [entry, fresh] = known_.try_emplace(address);
  if (fresh) {
    decode_body(decoder_, memory_, {extent, 1}, body_);
    const std::span<const Instruction> code = body_.instructions();
    const auto last = std::find_if(code.begin(), code.end(), [](const Instruction& instruction) {
      return instruction.flow > Flow::Nop || instruction.conditional;
    });
    if (last != code.end() && !last->conditional &&
        (last->flow == Flow::Return || last->flow == Flow::Jump)) {
      entry->second.assign(code.begin(), last + 1);
    }
  }
  return entry->second;
}

}  // namespace sizediff
