// The rules that apply to one build, and what they make of its names and strings.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/vocabulary.h"
#include "base/warning.h"
#include "rules/runtime.h"

namespace sizediff {

// The built-in rules and the user's, parsed. Copies are cheap.
struct Rules {
  struct Parsed;
  std::shared_ptr<const Parsed> parsed;
  // Changes whenever the text of a rule does.
  std::uint64_t version = 0;
};

// Throws Error, with the file and the line, for a mistake in one of the user's files.
Rules load_rules(std::span<const std::string> user_files = {});

enum class Behaviour : std::uint8_t {
  Ordinary,
  Exits,           // never returns, and is no failure: exit, longjmp
  Aborts,          // never returns, and is a failure: abort, __cxa_throw
  ReportsError,    // returns, and is called only on failure
  Logs,            // an error from NameFacts::error_level up, in its first argument
  ChecksSelection  // decides at run time whether a dtype is selected
};

struct NameFacts {
  // Into Rulebook::runtimes(): whose rule gave the operator or the dtypes.
  Index runtime = kNoIndex;
  // The kernel that this symbol is, or lies in as a lambda or a local does: `add_out`, `CONV_2D`.
  std::string kernel;
  // The kernel is a library's (CMSIS-NN, XNNPACK), so an operator that alone calls it takes it
  // over.
  bool library = false;
  // The kernel is named only in a template argument: `helper<float, &add_out(...)::op_name>`.
  bool in_argument = false;
  // It registers the kernel, or unboxes its arguments, and is not the kernel.
  bool registers = false;
  // Labels, outermost first, without repeats. Only for names that a runtime's rules cover: a
  // std::vector<float> is no float32 kernel.
  std::vector<std::string> dtypes;
  Behaviour behaviour = Behaviour::Ordinary;
  std::int64_t error_level = 0;

  bool operator==(const NameFacts&) const = default;
};

// What a build offers for recognising its runtimes.
struct BuildSigns {
  std::span<const std::string_view> names;
  std::span<const std::string_view> object_labels;
  // The contents of sections that can hold strings.
  std::span<const std::string_view> constants;
  // In bytes.
  unsigned pointer_size = 8;
  unsigned long_size = 8;
};

// All const members are safe to call from several threads.
class Rulebook {
 public:
  Rulebook(const Rules& rules, const BuildSigns& signs);
  ~Rulebook();

  // The runtimes that the build holds. With none, no name has a kernel or a dtype.
  std::span<const Runtime> runtimes() const;

  // `name` is spelt as in the file. `member` is the object's or the source's file name, or empty.
  NameFacts read_name(std::string_view name, std::string_view member) const;
  // Two rulebooks of the same Rules that have the same key read each name alike. There is none
  // where the user has rules, as each rulebook must see for itself which of those match.
  std::optional<std::uint64_t> reading_key() const;
  // As read_name for a GPU's kernel, to which the rules that are only for those apply too.
  NameFacts read_gpu_name(std::string_view name, std::string_view member) const;

  // The kernel that an object or a source file holds, going by its name alone (`op_add.cpp.o`);
  // empty for other files.
  std::string kernel_of_file(std::string_view member) const;

  // Whether an archive or an object is a toolchain's, which its user does not compile.
  bool is_prebuilt(std::string_view path) const;

  // Whether a registration table could hold this string as an operator's name: `aten::add.out`.
  bool is_operator_name(std::string_view text) const;

  // The same for the several spellings of one operator, as far as spelling can tell:
  // `aten::_softmax.out`, `_softmax.out` and `softmax_out`.
  std::string operator_key(std::string_view operator_or_kernel) const;

  // The user's `group` label; empty where no rule gives one.
  bool has_groups() const;
  std::string group_of(std::string_view name, std::string_view object, std::string_view source,
                       std::string_view op) const;

  // A warning for each of the user's rules that has matched nothing so far.
  std::vector<Warning> unmatched_rules() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sizediff
