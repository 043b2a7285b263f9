#include "rules/operator_spellings.h"

namespace sizediff {
namespace {

std::string_view without_namespace(std::string_view name) {
  return name.substr(name.rfind(':') + 1);
}

}  // namespace

std::string letters_of(std::string_view text) {
  std::string letters;
  for (const char c : text) {
    if (c >= 'A' && c <= 'Z') {
      letters += static_cast<char>(c - 'A' + 'a');
    } else if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c & 0x80) != 0) {
      letters += c;
    }
  }
  return letters;
}

void OperatorSpellings::add(const RuleFile& file) {
  prefixes_.insert(prefixes_.end(), file.kernel_prefixes.begin(), file.kernel_prefixes.end());
  for (const auto& [spelling, meaning] : file.synonyms) {
    synonyms_.emplace(letters_of(spelling), letters_of(without_namespace(meaning)));
  }
  for (const std::string& name : file.operators) listed_.emplace(key_of(name), name);
}

std::string OperatorSpellings::key_of(std::string_view name) const {
  std::string_view bare = without_namespace(name);
  for (const std::string& prefix : prefixes_) {
    if (bare.starts_with(prefix)) bare.remove_prefix(prefix.size());
  }
  std::string key = letters_of(bare);
  auto synonym = bare.size() < name.size() ? synonyms_.find(letters_of(name)) : synonyms_.end();
  if (synonym == synonyms_.end()) synonym = synonyms_.find(key);
  return synonym != synonyms_.end() ? synonym->second : key;
}

std::string_view OperatorSpellings::listed_as(std::string_view name) const {
  const auto listed = listed_.find(key_of(name));
  return listed != listed_.end() ? std::string_view(listed->second) : std::string_view();
}

}  // namespace sizediff
