#include "rules/dtype_spellings.h"

#include "base/characters.h"

#include <fmt/format.h>

#include <algorithm>

namespace sizediff {
namespace {

// The label of a type that is no dtype.
constexpr std::string_view kNoDtype = "none";

// Words are parted by underscores, or start with a capital as in `EvalInt8`.
bool is_word_boundary(std::string_view name, std::size_t at) {
  return at == 0 || at == name.size() || name[at] == '_' || name[at - 1] == '_' ||
         (is_upper(name[at]) && !is_upper(name[at - 1]));
}

}  // namespace

void add_dtype(const std::string& label, std::vector<std::string>& dtypes) {
  if (label != kNoDtype && std::count(dtypes.begin(), dtypes.end(), label) == 0) {
    dtypes.push_back(label);
  }
}

void DtypeSpellings::add(const RuleFile& file) {
  for (auto [type, label] : file.types) {
    if (label.ends_with("intptr") || label.ends_with("intlong")) {
      const unsigned size = label.ends_with("intptr") ? pointer_size_ : long_size_;
      label = fmt::format("{}int{}", label.substr(0, label.rfind("int")), 8 * size);
    }
    types_.emplace(type, label);
  }
  const std::vector<std::string>& names = file.runtime.dtypes.names;
  for (std::size_t value = 0; value < names.size() && !file.runtime.dtypes.type_name.empty();
       ++value) {
    if (!names[value].empty()) {
      types_.emplace(fmt::format("({}){}", file.runtime.dtypes.type_name, value), names[value]);
    }
  }
  words_.insert(words_.end(), file.words.begin(), file.words.end());
  for (const std::string& filler : file.fillers) words_.emplace_back(filler, kNoDtype);
  std::stable_sort(words_.begin(), words_.end(),
                   [](const auto& a, const auto& b) { return a.first.size() > b.first.size(); });
}

void DtypeSpellings::read_argument(std::string_view argument,
                                   std::vector<std::string>& dtypes) const {
  auto type = types_.find(argument);
  // `Vectorized<*>: "*"` passes on the dtype of its element.
  if (const std::size_t open = argument.find('<'); type == types_.end() && open != argument.npos) {
    if (!types_.contains(fmt::format("{}<*>", argument.substr(0, open)))) return;
    type = types_.find(argument.substr(open + 1, argument.size() - open - 2));
  }
  if (type != types_.end()) add_dtype(type->second, dtypes);
}

const std::pair<std::string, std::string>* DtypeSpellings::word_at(std::string_view text) const {
  for (const auto& word : words_) {
    if (word.first[0] == text[0] && text.starts_with(word.first) &&
        is_word_boundary(text, word.first.size())) {
      return &word;
    }
  }
  return nullptr;
}

std::string DtypeSpellings::read_words(std::string_view name,
                                       std::vector<std::string>& dtypes) const {
  if (words_.empty()) return std::string(name);
  std::string rest;
  for (std::size_t at = 0; at < name.size();) {
    const auto* word = is_word_boundary(name, at) ? word_at(name.substr(at)) : nullptr;
    if (word == nullptr) {
      rest += name[at++];
      continue;
    }
    add_dtype(word->second, dtypes);
    at += word->first.size();
    if (rest.ends_with('_')) {
      rest.pop_back();
    } else if (rest.empty() && name.substr(at).starts_with('_')) {
      ++at;
    }
  }
  return rest.empty() ? std::string(name) : rest;
}

}  // namespace sizediff
