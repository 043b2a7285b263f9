#include "report/markdown/savings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/prose.h"
#include "explain/savings/savings.h"
#include "report/markdown/markdown_text.h"
#include "report/plan_wording.h"

namespace sizediff {
namespace {

// A stored report may hold any number.
constexpr std::size_t kMostSavingItems = 30;

template <typename Item>
std::span<const Item> first(const std::vector<Item>& items, std::size_t most = kMostSavingItems) {
  return std::span(items).first(std::min(items.size(), most));
}

std::string listed_evidence(const std::vector<Evidence>& evidence) {
  std::string text;
  for (const Evidence& item : first(evidence)) {
    if (!item.listed) continue;
    text += fmt::format(
        "<br>{}{}{}{}", item.bytes ? with_commas(*item.bytes) + " " : "", markdown_code(item.text),
        item.location.empty() ? "" : " at " + markdown_code(item.location),
        item.bytes && !item.remark.empty() ? markdown_text(" (" + item.remark + ")") : "");
  }
  return text;
}

std::string row_of(const SavingEntry& entry, const SavingsPlan& plan) {
  const std::string figure =
      entry.size.bytes > 0
          ? fmt::format("**{}**<br>{}", rounded_saving(entry.size.bytes), margin_of(entry.size))
          : fmt::format("**{}**<br>RAM", rounded_saving(entry.ram));
  std::string text =
      fmt::format("{}{}<br>**What to do:** {}", markdown_text(summary_of(entry, plan)),
                  listed_evidence(entry.evidence), markdown_text(sentence_for(entry.change)));
  if (!entry.risk.empty()) text += "<br>**Risk:** " + markdown_text(entry.risk);
  return markdown_row({figure, text});
}

}  // namespace

std::string markdown_plan(const SavingsPlan& plan, bool is_whole) {
  if (!is_whole && plan.entries.empty()) return "";
  std::string text = is_whole ? "" : fmt::format("#### {}\n\n", markdown_text(headline_of(plan)));
  if (!plan.entries.empty()) {
    text += markdown_row({"bytes", "what could go"}) + markdown_row({"--:", ":--"});
    for (const SavingEntry& entry :
         first(plan.entries, is_whole ? kMostSavingItems : kTopSavings)) {
      text += row_of(entry, plan);
    }
    text += '\n';
  }
  const auto note = [&](std::string_view title, const std::string& sentence) {
    if (!sentence.empty()) text += fmt::format("**{}:** {}\n\n", title, sentence);
  };
  if (!is_whole) {
    note("More", markdown_text(pointer_to_rest(plan)));
    return text;
  }
  note("Together", markdown_text(beyond_the_sum(plan)));
  for (const std::string& model : first(plan.models)) note("Model", markdown_text(model));
  for (const Lead& lead : first(plan.leads)) {
    note("Worth a look", markdown_text(lead.summary) + listed_evidence(lead.evidence));
  }
  for (const std::string& limit : first(plan.limits)) note("Not looked for", markdown_text(limit));
  return text;
}

}  // namespace sizediff
