#include <algorithm>

#include "base/characters.h"
#include "base/hash.h"
#include "names/demangle.h"
#include "names/itanium.h"
#include "names/other_manglings.h"
#include "names/suffix.h"

namespace sizediff {
namespace {

// Whether the digits between `before` and `after` number a lambda or an unnamed type.
bool numbers_a_lambda(std::string_view before, std::string_view after, bool mangled) {
  // Clang's $_12 is mangled with its length in front, which changes with the number.
  if (before.ends_with("$_") || after.starts_with("$_")) return true;
  if (mangled) return after.starts_with('_') && (before.ends_with('E') || before.ends_with("Ut"));
  return before.ends_with('#') || before.ends_with("'lambda") || before.ends_with("'unnamed");
}

// Microsoft's compiler names lambdas and anonymous namespaces with a hash.
std::size_t hash_length(std::string_view before, std::string_view text) {
  if (!before.ends_with("<lambda_") && !before.ends_with("?A0x")) return 0;
  return std::min(text.find_first_not_of("0123456789abcdef"), text.size());
}

bool may_hold_lambdas(std::string_view name, bool mangled) {
  const auto holds = [&](std::string_view part) { return name.find(part) != name.npos; };
  if (holds("$_")) return true;
  return mangled ? holds("Ul") || holds("Ut")
                 : holds("lambda") || holds("unnamed") || holds("#") || holds("?A0x");
}

}  // namespace

std::uint64_t name_key(std::string_view name) {
  name = without_rust_hash(without_suffixes(name));
  const bool mangled = is_itanium(name);
  if (!may_hold_lambdas(name, mangled)) return hash_text(name);

  thread_local std::string kept;
  kept.clear();
  std::size_t copied = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    std::size_t end = mangled ? at : at + hash_length(name.substr(0, at), name.substr(at));
    if (end == at) {
      if (!is_digit(name[at])) continue;
      while (end < name.size() && is_digit(name[end])) ++end;
      if (!numbers_a_lambda(name.substr(0, at), name.substr(end), mangled)) {
        at = end - 1;
        continue;
      }
    }
    kept += name.substr(copied, at - copied);
    copied = end;
    at = end - 1;
  }
  kept += name.substr(copied);
  return hash_text(kept);
}

}  // namespace sizediff
