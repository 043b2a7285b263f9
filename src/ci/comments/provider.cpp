#include "ci/comments/provider.h"

#include <charconv>

#include "base/fail.h"
#include "base/prose.h"

namespace sizediff {

const Provider& choose_provider(std::string_view name) {
  for (const Provider* provider : {&github(), &gitlab()}) {
    if (name.empty() ? provider->is_running_here() : provider->name() == name) return *provider;
  }
  if (!name.empty()) fail("there is no provider '{}'. Use github or gitlab.", printable(name));
  fail(
      "this is neither GitHub Actions nor GitLab CI. Say where the comment goes with --provider, "
      "--repo and --pr, or print it with --dry-run.");
}

std::int64_t leading_number(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace sizediff
