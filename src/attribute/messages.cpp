#include "attribute/messages.h"

#include <unordered_map>

namespace sizediff {
namespace {

// A file can hold several operators, so it says least.
enum class Names : std::uint8_t { Nothing, File, Function, Operator };
struct Mention {
  Names names = Names::Nothing;
  std::string kernel;
};

Mention read(std::string_view text, const Rulebook& rulebook, const IsRegistered& is_registered) {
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
  return !holds(" ") && is_registered(spelling) ? Mention{Names::Operator, spelling} : Mention();
}

}  // namespace

std::map<Index, std::string> kernels_by_messages(const Program& program,
                                                 const IsRegistered& is_registered) {
  std::map<Index, std::string> kernels;
  std::unordered_map<const char*, Mention> by_string;
  for (Index entity = 0; entity < program.names.size(); ++entity) {
    const Entity& function = program.entity(entity);
    if (function.kind != OwnerKind::Function || !function.name.empty()) continue;
    Mention best;
    for (const Link& link : program.graph.links_of(entity)) {
      const std::string_view text = program.text_of(link.to);
      if (link.offset >= text.size()) continue;
      const auto [entry, is_new] = by_string.try_emplace(&text[link.offset]);
      Mention& mention = entry->second;
      if (is_new) mention = read(text.substr(link.offset), *program.rulebook, is_registered);
      if (mention.names > best.names) {
        best = mention;
      } else if (mention.names == best.names && mention.kernel != best.kernel) {
        best.kernel.clear();
      }
    }
    if (!best.kernel.empty()) kernels[entity] = best.kernel;
  }
  return kernels;
}

}  // namespace sizediff
