// A command's arguments. CLI11 is slow to compile, so this is the one class that sees it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sizediff {

// What a command has declared, for its manual page and its completions.
struct Usage {
  struct Entry {
    // "-o" and "--output"; none for an argument.
    std::vector<std::string> flags;
    // Empty for a flag that takes no value.
    std::string value_name;
    std::string help;
  };

  std::string name;
  std::string summary;
  std::vector<Entry> entries;
  std::string footer;
};

// Declare what the command takes, then call parse(), which fills the variables in.
class CommandLine {
 public:
  using Take = std::function<void(const std::string&)>;

  // `name` is "sizediff" or "sizediff show".
  CommandLine(const std::string& name, const std::string& summary,
              std::vector<std::string> arguments);
  // One that only collects the usage: its parse() does nothing and returns false.
  CommandLine(const std::string& name, const std::string& summary);
  ~CommandLine();

  void argument(const std::string& name, const std::string& help, std::string& value);
  // One or more.
  void arguments(const std::string& name, const std::string& help,
                 std::vector<std::string>& values);
  // Any number, none too.
  void optional_arguments(const std::string& name, const std::string& help,
                          std::vector<std::string>& values);

  // `flags` is "--map" or "-o,--output". `take` may throw Error.
  void option(const std::string& flags, const std::string& value_name, const std::string& help,
              const Take& take);
  void option(const std::string& flags, const std::string& value_name, const std::string& help,
              std::optional<std::string>& value);
  void repeated_option(const std::string& flags, const std::string& value_name,
                       const std::string& help, const Take& take);
  void number_option(const std::string& flags, const std::string& help, std::uint64_t least,
                     const std::function<void(std::uint32_t)>& take);
  void flag(const std::string& flags, const std::string& help, const std::function<void()>& take);

  // The options that are declared after this stand under `title` in the help.
  void heading(const std::string& title);
  // Adds a paragraph to the end of the help.
  void footer(const std::string& text);

  // False where it has printed the help or the version, and nothing is left to do. Throws Error for
  // bad usage.
  [[nodiscard]] bool parse();

  const Usage& usage() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sizediff
