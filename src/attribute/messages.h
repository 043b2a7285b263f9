// Error paths say where they are: they pass on the operator's name, or the function's or the
// file's. A stripped library keeps those strings.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "attribute/program.h"

namespace sizediff {

class MessageReader {
 public:
  using IsRegistered = std::function<bool(const std::string& spelling)>;

  MessageReader(const Program& program, IsRegistered is_registered)
      : program_(program), is_registered_(std::move(is_registered)) {}

  // The kernel or operator that a function's strings name; empty if they name none, or several.
  std::string kernel_of(Index function);

 private:
  // A file can hold several operators, so it says least.
  enum class Names : std::uint8_t { Nothing, File, Function, Operator };
  struct Mention {
    Names names = Names::Nothing;
    std::string kernel;
  };

  Mention read(std::string_view text) const;

  const Program& program_;
  IsRegistered is_registered_;
  std::unordered_map<std::uint64_t, Mention> by_string_;
};

}  // namespace sizediff
