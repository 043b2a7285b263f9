// LLVM's demanglers of these schemes print while they parse and take no limit, so each name's
// printed length is bounded from its references to earlier parts before it is handed over.
#include "names/other_manglings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/characters.h"
#include "names/itanium.h"
#include "names/limits.h"
#include "names/llvm_versions.h"

namespace sizediff {
namespace {

constexpr std::size_t kRustHashDigits = 16;
// Microsoft's compiler replaces a longer name with its hash.
constexpr std::size_t kLongestMicrosoftName = 4096;

// A digit that is no part of an identifier repeats an earlier name or parameter. Only one that
// repeats a template or a function type makes the text grow fast, but which do is not known here.
bool is_safe_for_microsoft(std::string_view name) {
  std::uint64_t length = name.size();
  std::uint64_t repeats = 0;
  bool in_identifier = false;
  for (std::size_t at = 1; at < name.size() && length <= kLongestDemangled * 4; ++at) {
    const char c = name[at];
    if (c == '@' || c == '?') in_identifier = false;
    if (c >= 'a' && c <= 'z') in_identifier = true;
    const bool is_code = name[at - 1] == '$' || name[at - 1] == '?';
    if (is_digit(c) && !in_identifier && !is_code) {
      ++repeats;
    } else if (repeats > 0 && (c == '@' || c == 'Z') && name[at - 1] == '@') {
      length *= std::exchange(repeats, 0) + 1;
    }
  }
  return length * (repeats + 1) <= kLongestDemangled * 4;
}

// The position that `B<base 62>_` at `at` refers to; std::string_view::npos for other text.
std::size_t rust_reference(std::string_view body, std::size_t at) {
  constexpr std::string_view kDigits =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (body[at] != 'B') return std::string_view::npos;
  std::size_t value = 0;
  for (std::size_t next = at + 1; next < body.size() && value < at; ++next) {
    if (body[next] == '_') return next == at + 1 ? 0 : value + 1;
    const std::size_t digit = kDigits.find(body[next]);
    if (digit == std::string_view::npos) break;
    value = value * kDigits.size() + digit;
  }
  return std::string_view::npos;
}

bool is_safe_for_rust(std::string_view body) {
  // How much the text before each position prints, at most.
  std::vector<std::uint64_t> printed(body.size() + 1);
  for (std::size_t at = 0; at < body.size(); ++at) {
    std::uint64_t length = 1;
    if (const std::size_t target = rust_reference(body, at); target < at) {
      // Most references are to plain paths: `N` and a letter for each scope, then a crate or
      // another reference, then identifiers.
      std::size_t root = target;
      while (root + 2 < at && body[root] == 'N') root += 2;
      if (body[root] == 'C' || body[root] == 'B') {
        length = printed[root + 1] - printed[root] + at - target;
      } else {
        length = printed[at] - printed[target];
      }
    }
    printed[at + 1] = printed[at] + length;
    if (printed[at + 1] > kLongestDemangled) return false;
  }
  return true;
}

void add_unescaped(std::string_view identifier, std::string& out) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kEscapes = {
      {{"..", "::"},
       {"$LT$", "<"},
       {"$GT$", ">"},
       {"$RF$", "&"},
       {"$BP$", "*"},
       {"$LP$", "("},
       {"$RP$", ")"},
       {"$C$", ","},
       {"$SP$", "@"}}};
  if (identifier.starts_with("_$")) identifier.remove_prefix(1);
  while (!identifier.empty()) {
    const auto escape = std::find_if(kEscapes.begin(), kEscapes.end(), [&](const auto& entry) {
      return identifier.starts_with(entry.first);
    });
    unsigned code = 0;
    if (escape != kEscapes.end()) {
      out += escape->second;
      identifier.remove_prefix(escape->first.size());
    } else if (identifier.starts_with("$u") && identifier.size() >= 5 && identifier[4] == '$' &&
               std::from_chars(&identifier[2], &identifier[4], code, 16).ptr == &identifier[4]) {
      out += static_cast<char>(code);
      identifier.remove_prefix(5);
    } else {
      out += identifier[0];
      identifier.remove_prefix(1);
    }
  }
}

std::optional<std::string> demangle_legacy_rust(std::string_view name) {
  std::string_view rest = without_rust_hash(name);
  if (rest.find("_ZN") > 1) return std::nullopt;
  rest.remove_prefix(rest.find("_ZN") + 3);
  std::string text;
  while (!rest.empty()) {
    std::size_t length = 0;
    const char* start = std::from_chars(rest.data(), rest.data() + rest.size(), length).ptr;
    rest.remove_prefix(static_cast<std::size_t>(start - rest.data()));
    if (length == 0 || length > rest.size()) return std::nullopt;
    if (!text.empty()) text += "::";
    add_unescaped(rest.substr(0, length), text);
    rest.remove_prefix(length);
  }
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace

std::optional<std::string> demangle_microsoft(std::string_view name) {
  if (!name.starts_with('?') || name.size() > kLongestMicrosoftName) return std::nullopt;
  return is_safe_for_microsoft(name) ? llvm_microsoft(std::string(name)) : std::nullopt;
}

std::optional<std::string> demangle_rust(std::string_view name) {
  if (name.size() > kLongestMangled) return std::nullopt;
  if (is_legacy_rust(name)) return demangle_legacy_rust(name);
  // Apple's linker shows one more underscore.
  if (name.starts_with("__R")) name.remove_prefix(1);
  if (!name.starts_with("_R") || !is_safe_for_rust(name.substr(2))) return std::nullopt;
  return llvm_rust(std::string(name));
}

bool is_legacy_rust(std::string_view name) {
  return is_itanium(name) && without_rust_hash(name).size() < name.size();
}

std::string_view without_rust_hash(std::string_view name) {
  const std::string_view body = name.ends_with('E') ? name.substr(0, name.size() - 1) : name;
  if (body.size() <= kRustHashDigits) return name;
  const std::string_view stem = body.substr(0, body.size() - kRustHashDigits);
  const bool hashed =
      stem.ends_with(body.size() < name.size() ? "17h" : "::h") &&
      body.find_first_not_of("0123456789abcdef", stem.size()) == std::string_view::npos;
  return hashed ? stem.substr(0, stem.size() - 3) : name;
}

}  // namespace sizediff
