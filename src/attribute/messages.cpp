#include "attribute/messages.h"

namespace sizediff {

MessageReader::Mention MessageReader::read(std::string_view text) const {
  const Rulebook& rulebook = *program_.rulebook;
  const auto holds = [&](std::string_view part) { return text.find(part) != text.npos; };
  // __PRETTY_FUNCTION__, whose template arguments are still their parameters' names.
  if (holds("::") && holds("(")) {
    NameFacts facts = rulebook.read_name(text, "");
    if (facts.kernel.empty() || facts.library) return {};
    return {Names::Function, std::move(facts.kernel)};
  }
  if (!holds(".") || holds("::") || holds("%")) return {};
  if (text.ends_with(".cpp") || text.ends_with(".cc")) {
    std::string kernel = rulebook.kernel_of_file(text);
    return kernel.empty() ? Mention() : Mention{Names::File, std::move(kernel)};
  }
  // "add.out", which a dtype switch has for its default case.
  const std::string spelling(text);
  return !holds(" ") && is_registered_(spelling) ? Mention{Names::Operator, spelling} : Mention();
}

std::string MessageReader::kernel_of(Index function) {
  Mention best;
  for (const Link& link : program_.graph.links_of(function)) {
    const std::string_view text = program_.text_of(link.to);
    if (link.offset >= text.size()) continue;
    const std::uint64_t place = std::uint64_t{link.to} << 16 | link.offset;
    const auto [entry, is_new] = by_string_.try_emplace(place);
    if (is_new) entry->second = read(text.substr(link.offset));
    const Mention& mention = entry->second;
    if (mention.names > best.names) {
      best = mention;
    } else if (mention.names == best.names && mention.kernel != best.kernel) {
      best.kernel.clear();
    }
  }
  return best.kernel;
}

}  // namespace sizediff
