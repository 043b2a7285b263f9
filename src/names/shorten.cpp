// A name loses what tells least, step by step, until it fits: the return type and the namespaces of
// its arguments, the parameters, its own outer scopes, the long arguments, and at last letters.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "names/demangle.h"
#include "names/other_manglings.h"
#include "names/spelling.h"

namespace sizediff {
namespace {

constexpr std::string_view kGap = "...";
// Room for `unsigned char` and `complex<double>`.
constexpr std::size_t kShortArgument = 15;

enum class Arguments : std::uint8_t { Nested, Flat, Short, Hidden };

struct Style {
  bool parameters = false;
  Arguments arguments = Arguments::Flat;
  // How many of the scopes around the function or variable are shown.
  std::size_t scopes = 0;
};

constexpr std::size_t kAll = 99;
constexpr std::array<Style, 9> kStyles = {{{true, Arguments::Nested, kAll},
                                           {false, Arguments::Nested, kAll},
                                           {false, Arguments::Flat, kAll},
                                           {false, Arguments::Flat, 2},
                                           {false, Arguments::Flat, 1},
                                           {false, Arguments::Flat, 0},
                                           {false, Arguments::Short, 1},
                                           {false, Arguments::Short, 0},
                                           {false, Arguments::Hidden, 0}}};

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
}

// The position of the character with this number.
std::size_t position_of(std::string_view text, std::size_t character) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_character(text[at]) && character-- == 0) return at;
  }
  return text.size();
}

// Keeps `head` characters from the start, and as many from the end as fit.
std::string elided(std::string_view text, std::size_t width, std::size_t head) {
  if (width <= kGap.size()) return std::string(text.substr(0, position_of(text, width)));
  head = std::min(head, width - kGap.size());
  const std::size_t tail = width - kGap.size() - head;
  return fmt::format("{}{}{}", text.substr(0, position_of(text, head)), kGap,
                     text.substr(position_of(text, width_of(text) - tail)));
}

// From 1, as GNU counts: 'lambda' is 1, and 'lambda0' and $_1 are 2.
unsigned lambda_number(std::string_view name) {
  const auto number_at = [&](std::size_t at, unsigned first) {
    unsigned number = 0;
    const auto read = std::from_chars(name.data() + at, name.data() + name.size(), number);
    return read.ec == std::errc() ? number + first : 1;
  };
  if (name.starts_with("$_")) return number_at(2, 1);
  if (name.starts_with("'lambda")) return number_at(7, 2);
  return number_at(name.rfind('#') + 1, 0);
}

std::string brief_item(std::string_view item, unsigned depth);

std::string brief_list(std::string_view list, Arguments style, unsigned depth) {
  if (list.size() < 2) return std::string(list);
  std::string text;
  for (const std::string_view item : items_of(list)) {
    std::string brief = style == Arguments::Hidden ? "" : brief_item(item, depth);
    if (brief.empty() || (style == Arguments::Short && brief.size() > kShortArgument)) brief = kGap;
    if (brief == kGap && text.ends_with(kGap)) continue;
    text += (text.empty() ? "" : ", ") + brief;
  }
  return list.front() + text + list.back();
}

// An argument or a parameter without namespaces. A lambda or a local is known by its function.
std::string brief_item(std::string_view item, unsigned depth) {
  const std::string_view named = named_by(item);
  if (named.find_first_of(":<") == named.npos) return std::string(item);
  if (named.starts_with('(') && !named.starts_with("(anonymous")) {
    return std::string(named.substr(named.rfind(')') + 1));
  }
  const Spelling spelling = parse_spelling(named);
  if (spelling.parts.empty()) return {};
  const NamePart& last = spelling.parts.back();
  const auto function = std::find_if(spelling.parts.begin(), spelling.parts.end() - 1,
                                     [](const NamePart& part) { return !part.parameters.empty(); });
  std::string text = &*function == &last ? "" : fmt::format("{}::", function->name);
  text += is_lambda(last.name) ? kLambda : last.name;
  if (!last.arguments.empty()) {
    const bool simple = last.arguments.size() <= kShortArgument;
    text += depth > 0 || simple ? brief_list(last.arguments, Arguments::Nested, 0) : "<...>";
  }
  if (!item.starts_with('&'))
    text += item.substr(static_cast<std::size_t>(named.end() - item.begin()));
  return text;
}

// The first part to show.
std::size_t first_shown(const std::vector<NamePart>& parts, std::size_t scopes) {
  std::size_t first = 0;
  while (first + 1 < parts.size() && parts[first].parameters.empty() &&
         !is_lambda(parts[first + 1].name)) {
    ++first;
  }
  // A member of a template, and an operator, say little without their class.
  if (first > 0 &&
      (!parts[first - 1].arguments.empty() || parts[first].name.starts_with("operator"))) {
    --first;
  }
  for (; first > 0 && scopes > 0; --first) {
    if (!is_anonymous_namespace(parts[first - 1].name)) --scopes;
  }
  return first;
}

// Lambdas within lambdas become one `{lambda#1#8}`.
std::string styled(const Spelling& spelling, const Style& style) {
  std::string text;
  bool in_lambda = false;
  for (std::size_t i = first_shown(spelling.parts, style.scopes); i < spelling.parts.size(); ++i) {
    const NamePart& part = spelling.parts[i];
    if (is_anonymous_namespace(part.name) || (in_lambda && part.name == "operator()")) continue;
    if (in_lambda && is_lambda(part.name)) {
      text.insert(text.size() - 1, fmt::format("#{}", lambda_number(part.name)));
      continue;
    }
    if (!text.empty()) text += "::";
    in_lambda = is_lambda(part.name);
    if (in_lambda) {
      text += fmt::format("{{lambda#{}}}", lambda_number(part.name));
      continue;
    }
    text += part.name;
    text += brief_list(part.arguments, style.arguments, style.arguments == Arguments::Nested);
    if (style.parameters) text += brief_list(part.parameters, Arguments::Nested, 1);
  }
  return fmt::format("{}{}", spelling.preamble, text);
}

// `.cold` for ` [clone .cold]`.
std::string brief_suffix(std::string_view rest) {
  std::string suffix;
  for (std::size_t at = rest.find('.'); at != rest.npos; at = rest.find('.', at)) {
    const std::size_t end = rest.find_first_of("])", at);
    suffix += rest.substr(at, end - at);
    at = end;
  }
  return suffix;
}

// A string's text, or a sentence, may hold `::` and brackets as well.
bool is_symbol(std::string_view label, const Spelling& spelling) {
  if (spelling.parts.empty() || label.find_first_of("[\"") == 0) return false;
  const NamePart& last = spelling.parts.back();
  if (spelling.parts.size() > 1 || !last.arguments.empty()) return true;
  // libx.a(y.o)
  return !last.parameters.empty() && last.name.find_first_of("./\\") == std::string_view::npos;
}

}  // namespace

std::string shortened(std::string_view label, std::size_t width) {
  if (width_of(label) <= width) return std::string(label);
  const Spelling spelling = parse_spelling(without_rust_hash(label));
  if (!is_symbol(label, spelling)) {
    const bool is_text = label.starts_with('"') || label.starts_with('[');
    if (is_text) return elided(label, width, width);
    // A path ends in what tells most.
    const bool is_path = label.find_first_of("/\\") != label.npos || label.ends_with(')');
    return elided(label, width, is_path ? 0 : width / 2);
  }
  const std::string suffix = brief_suffix(spelling.rest);
  std::string text;
  for (const Style& style : kStyles) {
    text = styled(spelling, style);
    if (width_of(text) + width_of(suffix) <= width) return text + suffix;
  }
  return width_of(text) <= width ? text : elided(text, width, width * 2 / 3);
}

}  // namespace sizediff
