// A library such as the C++ runtime, linked into a binary that could share it with others.
#pragma once

#include <optional>

#include "explain/survey.h"
#include "rules/remedy.h"

namespace sizediff {

struct RuntimeCopy {
  const Remedy* remedy = nullptr;
  // The binary is the runtime's own shared library.
  bool is_shared = false;
  // Nothing where only its messages show that it is there.
  std::optional<Estimate> size;
};

std::optional<RuntimeCopy> find_runtime_copy(const Survey& build, Measure measure);

}  // namespace sizediff
