#include "explain/wording.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/prose.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

constexpr std::size_t kMostExamples = 3;

}  // namespace

std::string outer_template_of(std::string_view name) {
  std::string outer = template_of(name);
  for (const std::string_view mark : {"::'lambda", "::{lambda", "::$_"}) {
    outer.resize(std::min(outer.size(), outer.find(mark)));
  }
  return outer;
}

void keep_largest(std::vector<Evidence>& evidence) {
  std::stable_sort(evidence.begin(), evidence.end(),
                   [](const Evidence& a, const Evidence& b) { return a.bytes > b.bytes; });
  evidence.resize(std::min(evidence.size(), kMostEvidence));
}

std::string brief(std::string_view label, std::size_t width) {
  std::string text = shortened(label, width);
  if (text.starts_with('"') && !text.ends_with('"')) text += '"';
  return text;
}

std::string examples(std::span<const Evidence> evidence, std::size_t count) {
  if (count == 1) return evidence[0].text;
  std::vector<std::string> items;
  for (const Evidence& item : evidence.first(std::min(evidence.size(), kMostExamples))) {
    items.push_back(fmt::format("{} ({})", item.text, with_sign(item.bytes.value_or(0))));
  }
  if (count > items.size()) {
    items.push_back(with_commas(static_cast<std::int64_t>(count - items.size())) + " more");
  }
  return listed(items, items.size());
}

std::string counted_with_verb(std::size_t count, std::string_view noun) {
  return counted(static_cast<std::int64_t>(count), noun) + (count == 1 ? " is" : " are");
}

}  // namespace sizediff
