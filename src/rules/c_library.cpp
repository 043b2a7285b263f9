#include "rules/c_library.h"

#include "rules/loaded_rules.h"

namespace sizediff {

CLibrary::CLibrary(const Rules& rules) {
  const auto add = [&](const RuleFile& file) {
    spellings_.insert(spellings_.end(), file.library_spellings.begin(),
                      file.library_spellings.end());
    for (const auto& [function, names] : file.library_functions) {
      std::vector<std::string>& known = functions_[function];
      known.insert(known.end(), names.begin(), names.end());
    }
  };
  for (const RuleFile& file : rules.parsed->users) add(file);
  for (const BuiltInRules& file : rules.parsed->built_in) {
    if (file.head().runtime.name.empty()) add(file.whole());
  }
}

std::vector<std::string> CLibrary::other_names(std::string_view function) const {
  const auto found = functions_.find(function);
  if (found == functions_.end()) return {};
  std::vector<std::string> names = found->second;
  for (std::string name : spellings_) names.push_back(name.replace(name.find('*'), 1, function));
  return names;
}

}  // namespace sizediff
