// Settings that come from the environment.
#pragma once

#include <cstdlib>
#include <initializer_list>
#include <string>

namespace sizediff {

// The first of these environment variables that is not empty; empty where there is none.
inline std::string environment(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return "";
}

}  // namespace sizediff
