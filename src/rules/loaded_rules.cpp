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

std::vector<std::string> known_dtypes(const Rules& rules) {
  std::vector<std::string> dtypes;
  const auto add = [&](const RuleFile& file) {
    dtypes.insert(dtypes.end(), file.runtime.dtypes.names.begin(), file.runtime.dtypes.names.end());
    for (const auto& type : file.types) dtypes.push_back(type.second);
    for (const auto& word : file.words) dtypes.push_back(word.second);
  };
  for (const RuleFile& file : rules.parsed->users) add(file);
  for (const BuiltInRules& file : rules.parsed->built_in) add(file.whole());
  return dtypes;
}

}  // namespace sizediff
