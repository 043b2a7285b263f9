// The grammar of a name that is demangled already, as GNU's, LLVM's and Microsoft's tools print it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sizediff {

inline constexpr std::string_view kLambda = "{lambda}";

// What stands between two `::`.
struct NamePart {
  std::string_view name;
  // With their brackets; empty where it has none.
  std::string_view arguments;
  std::string_view parameters;
};

struct Spelling {
  // "vtable for ", "non-virtual thunk to "
  std::string_view preamble;
  // Without the return type.
  std::vector<NamePart> parts;
  // What follows the name: " [clone .cold]".
  std::string_view rest;
};

// Any text gives some result, in time that is linear in its length.
Spelling parse_spelling(std::string_view text);

// The items between the commas of a list in brackets.
std::vector<std::string_view> items_of(std::string_view list);

// `f()::x` for the template argument `&(f()::x)`, and `T` for `T const&`.
std::string_view named_by(std::string_view item);

bool is_anonymous_namespace(std::string_view part);
bool is_lambda(std::string_view part);

// Adds a part to an Outline's path. Returns false for a lambda, which ends the path.
bool add_to_path(std::string_view part, std::string& path);

}  // namespace sizediff
