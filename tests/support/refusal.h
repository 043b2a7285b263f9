#pragma once

#include <string>

#include "sizediff/error.h"

namespace sizediff::test {

// The message of the Error that `attempt` throws; empty if it throws none.
std::string refusal_from(const auto& attempt) {
  try {
    attempt();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace sizediff::test
