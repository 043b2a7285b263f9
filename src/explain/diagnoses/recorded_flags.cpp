#include "explain/diagnoses/recorded_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/file_name.h"
#include "base/prose.h"

namespace sizediff {
namespace {

using Values = std::set<std::string>;
using ValuesBySource = std::map<std::string_view, Values>;

ValuesBySource values_in(const Survey& build, std::string (*read)(std::string_view)) {
  ValuesBySource values;
  for (const Compilation& compilation : build.ledger.provenance.compilations) {
    if (!has_flags(compilation)) continue;
    std::string value = read(compilation.command);
    if (!value.empty()) values[file_name_of(compilation.source)].insert(std::move(value));
  }
  return values;
}

// A value that each side has and the other lacks.
std::optional<std::pair<std::string, std::string>> replaced(const Values& before,
                                                            const Values& after) {
  const auto first_only_in = [](const Values& these, const Values& others) {
    return std::find_if(these.begin(), these.end(),
                        [&](const std::string& value) { return !others.contains(value); });
  };
  const auto gone = first_only_in(before, after);
  const auto come = first_only_in(after, before);
  if (gone == before.end() || come == after.end()) return std::nullopt;
  return std::pair(*gone, *come);
}

}  // namespace

std::string_view last_flag(std::string_view command,
                           std::initializer_list<std::string_view> prefixes) {
  while (!command.empty()) {
    const std::size_t blank = command.rfind(' ');
    const std::string_view word = command.substr(blank + 1);
    for (const std::string_view prefix : prefixes) {
      if (word.starts_with(prefix)) return word;
    }
    command = command.substr(0, blank == std::string_view::npos ? 0 : blank);
  }
  return {};
}

RecordedFlags::RecordedFlags(const Survey& build) : ledger_(build.ledger) {
  for (const Compilation& unit : ledger_.provenance.compilations) {
    if (has_flags(unit) && !unit.source.empty()) {
      by_source_.emplace(file_name_of(unit.source), unit.command);
    }
  }
}

std::string_view RecordedFlags::of(Index owner) const {
  const auto found = by_source_.find(file_name_of(ledger_.texts[ledger_.owners[owner].source]));
  return found == by_source_.end() ? std::string_view() : found->second;
}

std::optional<SettingChange> changed_setting(const Inquiry& inquiry,
                                             std::string (*read)(std::string_view)) {
  const ValuesBySource before = values_in(*inquiry.old_build, read);
  const ValuesBySource after = values_in(inquiry.build, read);
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> sources_by_change;
  for (const auto& [source, values] : after) {
    const auto namesake = before.find(source);
    if (source.empty() || namesake == before.end()) continue;
    if (const auto change = replaced(namesake->second, values)) {
      sources_by_change[*change].emplace_back(source);
    }
  }
  if (sources_by_change.empty()) {
    // Records of the command line alone name no source.
    if (!before.contains("") || !after.contains("")) return std::nullopt;
    const auto change = replaced(before.at(""), after.at(""));
    if (!change) return std::nullopt;
    return SettingChange{change->first, change->second};
  }
  const auto widest = std::max_element(
      sources_by_change.begin(), sources_by_change.end(),
      [](const auto& a, const auto& b) { return a.second.size() < b.second.size(); });
  return SettingChange{widest->first.first, widest->first.second, widest->second};
}

std::string change_text(const SettingChange& change) {
  return fmt::format("{} {} compiled with {} in the old build and with {} in the new",
                     change.sources.empty() ? "code" : listed(change.sources, 2),
                     change.sources.size() > 1 ? "are" : "is", change.old_value, change.new_value);
}

std::vector<Evidence> change_evidence(const SettingChange& change) {
  return {{"old build: " + change.old_value}, {"new build: " + change.new_value}};
}

}  // namespace sizediff
