#include "rules/loaded_rules.h"

#include "base/fail.h"
#include "base/hash.h"
#include "base/input_file.h"

namespace sizediff {
namespace {

constexpr std::size_t kLargestRuleFile = std::size_t{1} << 20;

RuleFile parse_built_in(const EmbeddedFile& source, std::size_t length) {
  RuleFile file = parse_rule_file(std::string(source.name), source.contents.substr(0, length));
  file.built_in = true;
  return file;
}

}  // namespace

// The head ends at the first empty line after the format.
BuiltInRules::BuiltInRules(const EmbeddedFile& source)
    : source_(source),
      head_(parse_built_in(source, source.contents.find("\n\n", source.contents.find("format:")))) {
}

const RuleFile& BuiltInRules::whole() const {
  std::call_once(parsed_, [&] { whole_ = parse_built_in(source_, std::string_view::npos); });
  return whole_;
}

void BuiltInRules::prepare() const {
  if (!is_taken_.exchange(true)) whole();
}

Rules load_rules(std::span<const std::string> user_files) {
  auto parsed = std::make_shared<Rules::Parsed>();
  std::uint64_t version = 0;
  for (const EmbeddedFile& source : built_in_rule_files()) {
    parsed->built_in.emplace_back(source);
    version = mix(version, hash_text(source.contents));
  }
  for (const std::string& path : user_files) {
    const InputFile file = InputFile::open(path);
    if (file.text().size() > kLargestRuleFile) fail("{} is no rules file: it is over 1 MiB", path);
    parsed->users.push_back(parse_rule_file(path, file.text()));
    version = mix(version, hash_text(file.text()));
  }
  return {std::move(parsed), version};
}

RuleFiles::RuleFiles(const Rules& rules) {
  for (const RuleFile& file : rules.parsed->users) files.push_back(&file);
  for (const BuiltInRules& file : rules.parsed->built_in) files.push_back(&file.whole());
}

RuleFiles::RuleFiles(const Rules& rules, std::span<const std::string> runtimes) {
  const auto applies = [&](const RuleFile& file) {
    const std::string& name = file.runtime.name;
    return name.empty() || std::count(runtimes.begin(), runtimes.end(), name) > 0;
  };
  for (const RuleFile& file : rules.parsed->users) {
    if (applies(file)) files.push_back(&file);
  }
  for (const BuiltInRules& file : rules.parsed->built_in) {
    if (applies(file.head())) files.push_back(&file.whole());
  }
}

const RuleFile* RuleFiles::matching(std::vector<Pattern> RuleFile::*list,
                                    std::string_view subject) const {
  return find([&](const RuleFile& file) { return matches_any(file.*list, subject); });
}

std::string_view RuleFiles::first(std::string RuleFile::*text, std::string_view otherwise) const {
  const RuleFile* file = find([&](const RuleFile& it) { return !(it.*text).empty(); });
  return file != nullptr ? file->*text : otherwise;
}

std::vector<std::string> known_dtypes(const Rules& rules) {
  std::vector<std::string> dtypes;
  const RuleFiles all(rules);
  for (const RuleFile* file : all.files) {
    dtypes.insert(dtypes.end(), file->runtime.dtypes.names.begin(),
                  file->runtime.dtypes.names.end());
    for (const auto& type : file->types) dtypes.push_back(type.second);
    for (const auto& word : file->words) dtypes.push_back(word.second);
  }
  // These stand for no dtype, or for another.
  std::erase_if(dtypes, [](const std::string& it) {
    return it.empty() || it == "none" || it == "*" || it.ends_with("intptr") ||
           it.ends_with("intlong");
  });
  return dtypes;
}

}  // namespace sizediff
