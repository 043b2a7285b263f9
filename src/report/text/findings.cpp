#include "report/text/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "base/prose.h"
#include "explain/wording.h"

namespace sizediff {
namespace {

// A finding is minor beside one that is this many times its size.
constexpr std::int64_t kMinorFinding = 10;
constexpr std::size_t kFewItems = 3;
// Two blanks on each side of the delta.
constexpr std::size_t kMargins = 4;

class FindingLines {
 public:
  FindingLines(std::span<const Finding> findings, const Terminal& terminal)
      : findings_(findings), terminal_(terminal) {
    for (const Finding& finding : findings) {
      width_ = std::max(width_, with_sign(finding.delta).size());
    }
    paragraphs_.resize(findings.size());
    for (std::size_t i = 0; i < findings.size(); ++i) list(i, kMostEvidence);
  }

  void list(std::size_t i, std::size_t most_items) {
    const Finding& finding = findings_[i];
    const std::vector<Evidence> items = listed_items(finding, most_items);
    std::size_t width = 0;
    for (const Evidence& item : items) {
      if (item.bytes) width = std::max(width, with_sign(*item.bytes).size());
    }
    const std::size_t indent = width_ + kMargins;
    std::string text = lay_out(finding.delta, finding.summary);
    for (const Evidence& item : items) {
      text += item.bytes
                  ? paragraph(item.text, terminal_, Ink::Plain, indent + width + 2,
                              fmt::format("{:>{}}  ", with_sign(*item.bytes), indent + width))
                  : paragraph(item.text, terminal_, Ink::Plain, indent);
    }
    paragraphs_[i] = text + paragraph(finding.advice, terminal_, Ink::Plain, indent);
  }

  void cut(std::size_t i) {
    paragraphs_[i] = one_line(findings_[i].delta, in_one_line(findings_[i]));
  }

  // `smallest` has the smallest first.
  void sum_up(std::span<const std::size_t> smallest) {
    std::int64_t delta = 0;
    std::vector<std::string> kinds;
    for (const std::size_t i : smallest) {
      const Finding& finding = findings_[i];
      delta += finding.delta;
      const std::string_view kind = kFindingKindNames[static_cast<std::size_t>(finding.kind)];
      kinds.insert(kinds.begin(), fmt::format("{} ({})", kind, with_sign(finding.delta)));
      paragraphs_[i].clear();
    }
    rest_ = one_line(delta, "the rest: " + listed(kinds));
  }

  std::string text() const {
    std::string text;
    for (const std::string& lines : paragraphs_) text += lines;
    return text + rest_;
  }

 private:
  std::string lay_out(std::int64_t delta, std::string_view summary) const {
    const std::string figure = fmt::format("{:>{}}", with_sign(delta), width_);
    return paragraph(summary, terminal_, Ink::Plain, width_ + kMargins,
                     "  " + painted(figure, ink_of_delta(delta), terminal_) + "  ");
  }

  std::string one_line(std::int64_t delta, std::string_view summary) const {
    const std::size_t indent = width_ + kMargins;
    return lay_out(delta, opening_of(summary, std::max(terminal_.width, indent) - indent));
  }

  std::span<const Finding> findings_;
  const Terminal& terminal_;
  // Of the deltas.
  std::size_t width_ = 0;
  // Empty for a finding that is part of the rest.
  std::vector<std::string> paragraphs_;
  std::string rest_;
};

}  // namespace

std::string finding_lines(std::span<const Finding> findings, const Terminal& terminal,
                          std::size_t most_lines) {
  const auto size_of = [&](std::size_t i) { return std::abs(findings[i].delta); };
  std::vector<std::size_t> by_size(findings.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::stable_sort(by_size.begin(), by_size.end(),
                   [&](std::size_t a, std::size_t b) { return size_of(a) < size_of(b); });
  const std::size_t minor = std::count_if(by_size.begin(), by_size.end(), [&](std::size_t i) {
    return size_of(i) * kMinorFinding <= size_of(by_size.back());
  });

  FindingLines lines(findings, terminal);
  const auto too_long = [&] { return lines_in(lines.text()) > most_lines; };
  for (std::size_t i = 0; i < minor && too_long(); ++i) lines.cut(by_size[i]);
  for (std::size_t i = minor; i < by_size.size() && too_long(); ++i) {
    lines.list(by_size[i], kFewItems);
  }
  for (std::size_t i = minor; i + 1 < by_size.size() && too_long(); ++i) lines.list(by_size[i], 1);
  for (std::size_t count = 2; count <= minor && too_long(); ++count) {
    lines.sum_up(std::span(by_size).first(count));
  }
  for (std::size_t i = minor; i + 1 < by_size.size() && too_long(); ++i) lines.cut(by_size[i]);
  return lines.text();
}

}  // namespace sizediff
