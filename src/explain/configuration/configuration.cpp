#include "explain/configuration/configuration.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/fail.h"
#include "base/file_name.h"
#include "base/prose.h"
#include "explain/configuration/forms.h"
#include "explain/needs/delegates.h"
#include "rules/loaded_rules.h"

namespace sizediff {
namespace {

// In the order of ConfigurationRules::Form.
constexpr std::array kWriters = {write_kernel_keys, write_resolver, write_typed_operators};

std::string filled(std::string_view text, const Dictionary& values) {
  std::string result;
  for (std::size_t start = 0; (start = text.find("${")) != text.npos;) {
    const std::size_t end = text.find('}', start);
    if (end == text.npos) break;
    const auto value = values.find(text.substr(start + 2, end - start - 2));
    result += text.substr(0, value != values.end() ? start : end + 1);
    if (value != values.end()) result += value->second;
    text.remove_prefix(end + 1);
  }
  return result += text;
}

// That of the models. A plain list leaves it to the build.
const RuleFile& runtime_for(const Needs& needs, const Ledger& ledger, const Rules& rules) {
  std::set<std::string> named;
  for (const NeedsSource& source : needs.sources) {
    if (!source.runtime.empty()) named.insert(source.runtime);
  }
  std::vector<std::string> runtimes(named.begin(), named.end());
  if (runtimes.size() > 1) {
    fail("--emit writes for one runtime, and these needs are for {}.", listed(runtimes));
  }
  if (runtimes.empty()) runtimes = ledger.runtimes;
  const RuleFile* found = nullptr;
  const RuleFiles files(rules, runtimes);
  for (const RuleFile* file : files.files) {
    if (!file->models || !file->models->configuration) continue;
    if (found == nullptr) found = file;
    if (found->runtime.name == file->runtime.name) continue;
    fail("{} holds both {} and {}, and a list does not say which it is for. Give the model.",
         ledger.provenance.path, found->runtime.name, file->runtime.name);
  }
  if (found != nullptr) return *found;
  if (runtimes.empty()) {
    fail("--emit has no runtime to write for: the rules know none in {}. Give the model.",
         ledger.provenance.path);
  }
  fail("--emit has nothing to write: the rules know no selective build for {}.", listed(runtimes));
}

// For a comment.
std::string names_of(const std::vector<NeedsSource>& sources) {
  std::vector<std::string> names;
  names.reserve(sources.size());
  for (const NeedsSource& source : sources) {
    const std::string_view name = source.is_linked ? source.name : file_name_of(source.name);
    names.push_back(name == "-" ? "a list" : printable(name));
    // Each language has its own ways to end a comment, or to go on with it.
    std::ranges::replace_if(
        names.back(), [](unsigned char c) { return c > '~' || c == '\\'; }, '_');
  }
  return listed(names, 6);
}

}  // namespace

std::string Order::line(std::string_view name, const Dictionary& values) const {
  const auto found = form.lines.find(name);
  if (found == form.lines.end()) {
    fail("{}: the configuration's 'lines' lack '{}'.", runtime.path, name);
  }
  return filled(found->second, values);
}

std::string plain_name(const std::string& name) {
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  };
  const auto is_inner = [&](char c) { return is_plain(c) || c == ':' || c == '.' || c == '-'; };
  if (name.empty() || !is_plain(name.front()) || !is_plain(name.back()) ||
      !std::ranges::all_of(name, is_inner)) {
    fail("--emit cannot write the name '{}' so that a build would read it.", printable(name));
  }
  return name;
}

Configuration write_configuration(const Needs& needs, const Ledger& ledger, const Rules& rules) {
  const RuleFile& runtime = runtime_for(needs, ledger, rules);
  const ConfigurationRules& form = *runtime.models->configuration;
  if (!form.not_for.empty() && has_symbol(ledger, form.not_for)) {
    fail("--emit has nothing to write for {}. {}", ledger.provenance.path, form.refusal);
  }
  if (needs.all_operators && needs.notes.empty()) {
    fail("--emit has nothing to select: a list asks for all operators.");
  }
  Configuration configuration;
  const OperatorVocabulary vocabulary(rules, {&runtime.runtime.name, 1});
  Dictionary values = kWriters[static_cast<std::size_t>(form.form)](
      {needs, ledger, rules, runtime, form, vocabulary, configuration});
  values["sources"] = names_of(needs.sources);
  configuration.text = filled(form.text, values);
  configuration.advice = filled(form.advice, values);
  return configuration;
}

}  // namespace sizediff
