#include "report/text/savings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/characters.h"
#include "base/file_name.h"
#include "base/prose.h"
#include "explain/savings/savings.h"
#include "report/plan_wording.h"

namespace sizediff {
namespace {

// The figure stands beside an entry's first line and its margin, or the word RAM, beside the next.
std::string entry_lines(const SavingsPlan& plan, std::size_t most, const Terminal& terminal,
                        bool with_places) {
  const std::span<const SavingEntry> entries =
      std::span(plan.entries).first(std::min(plan.entries.size(), most));
  const auto figure_of = [](const SavingEntry& entry) {
    return rounded_saving(entry.size.bytes > 0 ? entry.size.bytes : entry.ram);
  };
  std::size_t width = 0;
  for (const SavingEntry& entry : entries) width = std::max(width, figure_of(entry).size());
  const std::size_t indent = width + 4;
  const auto lead = [&](const std::string& figure, Ink ink) {
    return std::string(indent - 2 - std::min(indent - 2, width_of(figure)), ' ') +
           painted(figure, ink, terminal) + "  ";
  };
  std::string text;
  for (const SavingEntry& entry : entries) {
    std::string lines = paragraph(summary_of(entry, plan), terminal, Ink::Plain, indent,
                                  lead(figure_of(entry), Ink::Saving)) +
                        paragraph(sentence_for(entry.change), terminal, Ink::Strong, indent) +
                        paragraph(entry.risk, terminal, Ink::Plain, indent);
    const std::size_t second = lines.find('\n') + 1;
    if (second < lines.size()) {
      lines.replace(second, indent,
                    lead(entry.size.bytes > 0 ? margin_of(entry.size) : "RAM", Ink::Faint));
    }
    text += lines;
    // An edit must be made at each of them.
    if (!with_places || entry.change.edit.empty() || entry.evidence.size() < 2) continue;
    for (const Evidence& item : entry.evidence) {
      if (!item.listed) continue;
      const std::string place =
          item.location.empty() ? "" : fmt::format(" at {}", file_name_of(item.location));
      text += paragraph(item.text + place, terminal, Ink::Faint, indent + 2);
    }
  }
  return text;
}

std::string lead_lines(const Lead& lead, const Terminal& terminal) {
  std::size_t width = 0;
  for (const Evidence& item : lead.evidence) {
    if (item.listed) width = std::max(width, with_commas(item.bytes.value_or(0)).size());
  }
  std::string text = paragraph(lead.summary, terminal);
  for (const Evidence& item : lead.evidence) {
    if (!item.listed) continue;
    text +=
        paragraph(item.remark.empty() ? item.text : fmt::format("{} ({})", item.text, item.remark),
                  terminal, Ink::Plain, width + 4,
                  fmt::format("  {:>{}}  ", with_commas(item.bytes.value_or(0)), width));
  }
  return text;
}

}  // namespace

std::string plan_lines(const SavingsPlan& plan, const Terminal& terminal,
                       std::optional<std::size_t> top) {
  const std::size_t most = top.value_or(0) == 0 ? plan.entries.size() : *top;
  std::string text = paragraph(headline_of(plan), terminal, Ink::Strong);
  add_section(text, entry_lines(plan, most, terminal, true));
  if (most < plan.entries.size()) {
    text +=
        paragraph(fmt::format("and {} more", plan.entries.size() - most), terminal, Ink::Faint, 2);
  }
  text += paragraph(beyond_the_sum(plan), terminal, Ink::Plain, 2);
  for (const Lead& lead : plan.leads) add_section(text, lead_lines(lead, terminal));
  std::string limits;
  for (const std::string& limit : plan.limits) limits += paragraph(limit, terminal, Ink::Faint);
  add_section(text, limits);
  return text;
}

std::string top_of_plan(const SavingsPlan& plan, const Terminal& terminal) {
  if (plan.entries.empty()) return "";
  return paragraph(headline_of(plan), terminal, Ink::Strong) +
         entry_lines(plan, kTopSavings, terminal, false) +
         paragraph(pointer_to_rest(plan), terminal, Ink::Faint, 2);
}

}  // namespace sizediff
