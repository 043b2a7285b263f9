#include "names/outline.h"

#include <fmt/format.h>

#include <utility>

#include "names/demangle.h"
#include "names/itanium.h"
#include "names/listed_outline.h"
#include "names/other_manglings.h"
#include "names/spelling.h"
#include "names/suffix.h"

namespace sizediff {
namespace {

// Each level reads its text again, so this bounds the work on a hostile name.
constexpr unsigned kDeepestArgument = 12;

// How many parts make up the path.
std::size_t add_path(const Spelling& spelling, std::string& path) {
  std::size_t count = 0;
  for (const NamePart& part : spelling.parts) {
    ++count;
    if (!add_to_path(part.name, path) || !part.parameters.empty()) break;
  }
  return count;
}

std::string argument_text(std::string_view item, bool nested = false) {
  if (item.starts_with('(') && !item.ends_with(')') && !item.starts_with("(anonymous")) {
    const std::size_t close = item.rfind(')');
    const std::size_t scope = item.find_last_of(":(", close);
    return close == std::string_view::npos ? "" : fmt::format("({}", item.substr(scope + 1));
  }
  if (item.find_first_of("*&") != std::string_view::npos || item.ends_with(" const")) return {};
  item = named_by(item);
  if (item.find_first_of(":<") == std::string_view::npos) return std::string(item);
  const Spelling spelling = parse_spelling(item);
  if (spelling.parts.empty()) return {};
  const NamePart& last = spelling.parts.back();
  if (last.arguments.empty()) return std::string(last.name);
  const std::vector<std::string_view> inner = items_of(last.arguments);
  if (nested || inner.size() != 1) return {};
  const std::string element = argument_text(inner[0], true);
  return element.empty() ? "" : fmt::format("{}<{}>", last.name, element);
}

class TextOutline final : public ListedOutline<Spelling> {
 public:
  void reset(std::string text) {
    text_ = std::move(text);
    start_with(parse_spelling(text_));
  }

  void add_arguments(std::size_t entity, std::vector<std::string>& arguments) override {
    for (const NamePart& part : entities_[entity].parts) {
      for (const std::string_view item : items_of(part.arguments)) {
        if (std::string text = argument_text(item); !text.empty()) arguments.push_back(text);
      }
      // Of a function in an argument, only its own arguments count, as in a syntax tree.
      if (entity != 0 && !part.parameters.empty()) break;
    }
  }

  std::string first_parameter(std::size_t entity) override {
    std::string type;
    for (const NamePart& part : entities_[entity].parts) {
      if (part.parameters.empty()) continue;
      const std::vector<std::string_view> parameters = items_of(part.parameters);
      if (!parameters.empty()) add_path(parse_spelling(named_by(parameters[0])), type);
      break;
    }
    return type;
  }

  bool is_part() override {
    const Spelling& own = entities_[0];
    return !own.preamble.empty() || add_path(own, path_ = "") < own.parts.size();
  }

 private:
  void write_path(const Spelling& entity, std::string& path) const override {
    add_path(entity, path);
  }

  // From a copy, as the list moves when it grows.
  void list_entities() override { list_arguments(Spelling(entities_[0]), 0); }

  void list_arguments(const Spelling& spelling, unsigned depth) {
    if (depth == kDeepestArgument) return;
    for (const NamePart& part : spelling.parts) {
      for (const std::string_view item : items_of(part.arguments)) {
        Spelling inner = parse_spelling(named_by(item));
        list_arguments(inner, depth + 1);
        entities_.push_back(std::move(inner));
      }
    }
  }

  std::string text_;
};

}  // namespace

Outline& outline_of(std::string_view name) {
  const std::string_view stem = without_suffixes(name);
  if (is_itanium(stem) && !is_legacy_rust(stem)) {
    if (Outline* tree = itanium_outline(stem)) return *tree;
  }
  thread_local TextOutline outline;
  outline.reset(demangled(stem));
  return outline;
}

}  // namespace sizediff
