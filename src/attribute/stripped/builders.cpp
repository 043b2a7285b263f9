#include "attribute/stripped/builders.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "code/call_sites.h"

namespace sizediff {
namespace {

// Fewer could be a virtual table's functions.
constexpr std::size_t kFewestInTable = 3;

// A callee, and the register in which it gets a string.
using Parameter = std::pair<Index, Register>;
using NamesPassed = std::map<Parameter, std::set<std::string_view>>;

bool is_identifier(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  });
}

class BuilderFinder {
 public:
  BuilderFinder(const TracedProgram& program, const StrippedRules& rules)
      : program_(program),
        rules_(rules),
        reader_(program.memory, program.layout, program.rulebook, program.names, program.code) {}

  std::vector<Registered> run() {
    const std::optional<Parameter> setter = find_setter(listed_in_tables());
    std::vector<Registered> found;
    for (Index builder = 0; setter && builder < program_.code.functions.size(); ++builder) {
      const Stored<CodeReference>& references = program_.code.functions[builder].references;
      if (std::ranges::count(references, setter->first, &CodeReference::entity) != 1) continue;
      const std::set<std::string_view> names = names_passed_by(builder)[*setter];
      if (names.size() != 1) continue;
      const std::string op(*names.begin());
      found.push_back({builder, op, true});
      for (const CodeReference& reference : references) {
        const Index factory = program_.function_at(reference.target);
        if (reference.access == Access::Pointer && factory != kNoIndex)
          found.push_back({factory, op, true});
      }
    }
    return found;
  }

 private:
  // A compiler that copies a string in line may keep only as much of it as fills a vector.
  bool refers_to_mark(Index function) const {
    constexpr std::size_t kVector = 16;
    return std::ranges::any_of(program_.code.trace_of(function).references, [&](const auto& it) {
      const std::string_view bytes = as_text(program_.memory.bytes_from(it.target));
      return it.access != Access::Call &&
             std::ranges::any_of(rules_.builder_marks, [&](const std::string& mark) {
               return bytes.starts_with(
                   std::string_view(mark.c_str(), std::min(mark.size() + 1, kVector)));
             });
    });
  }

  // It may also move the string into a copy of the function that it is passed to.
  bool is_marked(Index function) {
    const auto has_mark = [&](Index entity) {
      const auto [known, fresh] = has_mark_.try_emplace(entity);
      if (fresh) known->second = refers_to_mark(entity);
      return known->second;
    };
    return has_mark(function) ||
           std::ranges::any_of(program_.code.trace_of(function).references, [&](const auto& it) {
             return it.access == Access::Call && has_mark(it.entity);
           });
  }

  NamesPassed names_passed_by(Index function) {
    NamesPassed passed;
    for (const CallSite& call : reader_.calls_of(function)) {
      for (const CallSite::Argument& argument : call.arguments) {
        const std::string_view text = program_.string_at(argument.number);
        if (call.callee != kNoIndex && is_identifier(text) &&
            !matches_any(rules_.not_operators, text) &&
            std::ranges::count(rules_.builder_marks, text) == 0) {
          passed[{call.callee, argument.in}].insert(text);
        }
      }
    }
    return passed;
  }

  // The marked functions in rows of pointers that hold little else.
  std::vector<Index> listed_in_tables() {
    const unsigned word = program_.memory.image().target.pointer_size;
    std::vector<Index> listed;
    for (const Extent& extent : program_.layout.extents()) {
      if (extent.content != Content::Data || extent.size < kFewestInTable * word) continue;
      for (Address at = extent.address; at + word <= extent.end(); at += word) {
        std::size_t functions = 0;
        const std::size_t before = listed.size();
        for (; at + word <= extent.end(); at += word, ++functions) {
          const Index function = program_.function_at(program_.memory.pointer_at(at).value_or(0));
          if (function == kNoIndex) break;
          if (is_marked(function)) listed.push_back(function);
        }
        const std::size_t builders = listed.size() - before;
        if (builders < kFewestInTable || 3 * builders < 2 * functions) listed.resize(before);
      }
    }
    return listed;
  }

  std::optional<Parameter> find_setter(std::span<const Index> builders) {
    NamesPassed names;
    std::map<Parameter, std::size_t> callers;
    for (const Index builder : builders) {
      for (const auto& [parameter, passed] : names_passed_by(builder)) {
        if (passed.size() != 1) continue;
        names[parameter].insert(*passed.begin());
        ++callers[parameter];
      }
    }
    const auto most = std::ranges::max_element(
        names, {}, [&](const auto& it) { return std::pair(it.second.size(), callers[it.first]); });
    if (most == names.end() || 2 * callers[most->first] <= builders.size()) return std::nullopt;
    return most->first;
  }

  const TracedProgram& program_;
  const StrippedRules& rules_;
  CallReader reader_;
  std::unordered_map<Index, bool> has_mark_;
};

}  // namespace

std::vector<Registered> find_builders(const TracedProgram& program, const StrippedRules& rules) {
  return BuilderFinder(program, rules).run();
}

}  // namespace sizediff
