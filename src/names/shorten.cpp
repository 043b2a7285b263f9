// A name loses what tells least, step by step, until it fits: the return type and the namespaces of
// its arguments, the parameters, its own outer scopes, the long arguments, and at last letters.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/characters.h"
#include "names/demangle.h"
#include "names/other_manglings.h"
#include "names/spelling.h"

namespace sizediff {
namespace {

constexpr std::string_view kGap = "...";
// Room for `unsigned char` and `complex<double>`.
constexpr std::size_t kShortArgument = 15;

// Each level reads its text again, so this bounds the work on a hostile name.
constexpr unsigned kDeepestShortened = 8;

// `Telling` keeps short arguments, and the function that a lambda is from. `Short` drops that too.
enum class Arguments : std::uint8_t { Nested, Flat, Telling, Short, Hidden };

struct Style {
  bool parameters = false;
  Arguments arguments = Arguments::Flat;
  // How many of the scopes around the function or variable are shown.
  std::size_t scopes = 0;
};

constexpr std::size_t kAll = 99;
constexpr std::array<Style, 11> kStyles = {{{true, Arguments::Nested, kAll},
                                            {false, Arguments::Nested, kAll},
                                            {false, Arguments::Flat, kAll},
                                            {false, Arguments::Flat, 2},
                                            {false, Arguments::Flat, 1},
                                            {false, Arguments::Flat, 0},
                                            {false, Arguments::Telling, 1},
                                            {false, Arguments::Telling, 0},
                                            {false, Arguments::Short, 1},
                                            {false, Arguments::Short, 0},
                                            {false, Arguments::Hidden, 0}}};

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

// `f::{lambda}` or `f::x` for a lambda or a local; empty for other names.
std::string local_name(const Spelling& spelling) {
  for (std::size_t i = 0; i + 1 < spelling.parts.size(); ++i) {
    if (spelling.parts[i].parameters.empty()) continue;
    const std::string_view last = spelling.parts.back().name;
    return fmt::format("{}::{}", spelling.parts[i].name, is_lambda(last) ? kLambda : last);
  }
  return {};
}

// The innermost one in an argument, which is where the chain of templates started.
std::string innermost_local(std::string_view item, unsigned depth = 0) {
  const bool has_local = item.find(")::") != item.npos || item.find(" const::") != item.npos;
  if (depth == kDeepestShortened || !has_local) return {};
  const Spelling spelling = parse_spelling(named_by(item));
  for (const NamePart& part : spelling.parts) {
    for (const std::string_view inner : items_of(part.arguments)) {
      if (std::string local = innermost_local(inner, depth + 1); !local.empty()) return local;
    }
  }
  return local_name(spelling);
}

std::string brief_item(std::string_view item, bool nested);

std::string brief_list(std::string_view list, Arguments style) {
  if (list.size() < 2) return std::string(list);
  std::string text;
  for (const std::string_view item : items_of(list)) {
    std::string brief =
        style == Arguments::Hidden ? "" : brief_item(item, style == Arguments::Nested);
    if (style >= Arguments::Telling && brief.size() > kShortArgument) {
      brief = style == Arguments::Telling ? innermost_local(item) : "";
      if (text.find(brief) != text.npos) brief.clear();
    }
    if (brief.empty() && text.ends_with(kGap)) continue;
    text += fmt::format("{}{}", text.empty() ? "" : ", ", brief.empty() ? kGap : brief);
  }
  return list.front() + text + (list.front() == '<' ? '>' : ')');
}

// An argument or a parameter without namespaces.
std::string brief_item(std::string_view item, bool nested) {
  const std::string_view named = named_by(item);
  if (named.find_first_of(":<") == named.npos) return std::string(item);
  if (named.starts_with('(') && !named.starts_with("(anonymous")) {
    return std::string(named.substr(named.rfind(')') + 1));
  }
  const Spelling spelling = parse_spelling(named);
  if (spelling.parts.empty()) return {};
  if (std::string local = local_name(spelling); !local.empty()) return local;
  const NamePart& last = spelling.parts.back();
  std::string text(is_lambda(last.name) ? kLambda : last.name);
  if (nested || last.arguments.size() <= kShortArgument) {
    text += brief_list(last.arguments, Arguments::Flat);
  } else {
    const std::string local = innermost_local(named);
    text += fmt::format("<{}>", local.empty() ? kGap : local);
  }
  if (!item.starts_with('&')) text += std::string_view(named.end(), item.end());
  return text;
}

// The first part to show.
std::size_t first_shown(const std::vector<NamePart>& parts, std::size_t scopes) {
  std::size_t first = 0;
  while (first + 1 < parts.size() && parts[first].parameters.empty() &&
         !is_lambda(parts[first + 1].name)) {
    ++first;
  }
  // A member of a template or of Rust's <T as Trait>, and an operator, say little on their own.
  if (first > 0 && (!parts[first - 1].arguments.empty() || parts[first - 1].name.starts_with('<') ||
                    parts[first].name.starts_with("operator"))) {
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
    text += part.name.starts_with('<') ? brief_list(part.name, style.arguments)
                                       : std::string(part.name);
    text += brief_list(part.arguments, style.arguments);
    if (style.parameters) text += brief_list(part.parameters, Arguments::Nested);
  }
  return fmt::format("{}{}", spelling.preamble, text);
}

// The kind of clone that tells most: `.cold` for ` [clone .isra.0] [clone .cold]`.
std::string_view brief_suffix(std::string_view rest) {
  for (const std::string_view kind : {".cold", ".part", ".constprop", ".isra"}) {
    if (rest.find(kind) != rest.npos) return kind;
  }
  return {};
}

// A string's text, or a sentence, may hold `::` and brackets as well.
bool is_symbol(std::string_view label, const Spelling& spelling) {
  if (spelling.parts.empty() || label.find_first_of("[\"") <= 1) return false;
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
    if (label.find_first_of("[\"") <= 1) return elided(label, width, width);
    // A path ends in what tells most.
    const bool is_path = label.find_first_of("/\\") != label.npos || label.ends_with(')');
    return elided(label, width, is_path ? 0 : width / 2);
  }
  const std::string suffix(brief_suffix(spelling.rest));
  std::string text;
  for (const Style& style : kStyles) {
    text = styled(spelling, style);
    if (width_of(text) + width_of(suffix) <= width) return text + suffix;
  }
  return width_of(text) <= width ? text : elided(text, width, width / 3);
}

}  // namespace sizediff
