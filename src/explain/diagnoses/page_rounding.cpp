// page-rounding: segments start on pages, so a file grows in steps that its contents do not.

#include <fmt/format.h>

#include "base/prose.h"
#include "explain/diagnoses/causes.h"

namespace sizediff {
namespace {

constexpr std::int64_t kCommonPage = 4096;

// The gaps between the sections of the stripped file.
std::int64_t gaps_in(const Ledger& ledger) {
  std::int64_t bytes = 0;
  for (const Piece& piece : ledger.pieces) {
    if (piece.content == Content::Padding && ledger.size_in(piece, Measure::Load) == 0) {
      bytes += ledger.size_in(piece, Measure::Stripped);
    }
  }
  return bytes;
}

std::int64_t page_of(const Ledger& ledger) {
  return static_cast<std::int64_t>(ledger.provenance.page_size);
}

std::string advice_for(std::int64_t page) {
  std::string advice = "Judge by `load`, which leaves the gaps out.";
  advice += page > kCommonPage
                ? " If the target's pages are smaller, link with -Wl,-z,max-page-size=4096."
                : " -Wl,-z,noseparate-code makes fewer of them.";
  return advice;
}

bool is_on_disk(Measure measure) {
  return measure == Measure::File || measure == Measure::Stripped;
}

std::optional<Cause> in_one(const Ledger& ledger, std::int64_t stripped) {
  const std::int64_t gaps = gaps_in(ledger);
  if (gaps * 4 < stripped || gaps < kCommonPage) return std::nullopt;
  return Cause{{.summary = fmt::format("{} of the stripped file's {} bytes are gaps that put its "
                                       "segments on pages of {} bytes.",
                                       with_commas(gaps), with_commas(stripped),
                                       with_commas(page_of(ledger))),
                .advice = advice_for(page_of(ledger)),
                .evidence = {{"gaps between sections", "", gaps}}},
               gaps};
}

std::string steps_of(std::int64_t delta, std::int64_t old_page, std::int64_t page) {
  if (old_page != page) {
    return fmt::format(", as its pages went from {} to {} bytes", with_commas(old_page),
                       with_commas(page));
  }
  if (delta % page != 0) return fmt::format(", in pages of {} bytes", with_commas(page));
  return fmt::format(", exactly {}", counted(std::abs(delta) / page, "page"));
}

}  // namespace

std::optional<Cause> find_page_rounding(const Inquiry& inquiry) {
  const Ledger& ledger = inquiry.build.ledger;
  const std::int64_t page = page_of(ledger);
  const std::optional<std::int64_t> stripped = total(ledger, Measure::Stripped);
  if (page < kCommonPage / 4 || !stripped || inquiry.measure == Measure::Ram) return std::nullopt;
  if (inquiry.old_build == nullptr) {
    return is_on_disk(inquiry.measure) ? in_one(ledger, *stripped) : std::nullopt;
  }

  const Ledger& old_build = inquiry.old_build->ledger;
  const std::optional<std::int64_t> before = total(old_build, Measure::Stripped);
  if (!before || page_of(old_build) == 0) return std::nullopt;
  const std::int64_t delta = *stripped - *before;
  const std::int64_t rounding = gaps_in(ledger) - gaps_in(old_build);
  // Nearly every change has some. It is a cause where it is most of a step, and for someone who
  // asks about `load`, nearly all of it.
  const std::int64_t percent = is_on_disk(inquiry.measure) ? 50 : 75;
  if (std::abs(delta) * 2 < std::min(page, kCommonPage) || (rounding > 0) != (delta > 0) ||
      std::abs(rounding) * 100 < std::abs(delta) * percent) {
    return std::nullopt;
  }
  return Cause{
      {.summary = fmt::format("The stripped file {} by {} bytes{}: {} of it is page rounding, and "
                              "its contents changed by {}.",
                              delta > 0 ? "grew" : "shrank", with_commas(std::abs(delta)),
                              steps_of(delta, page_of(old_build), page),
                              with_commas(std::abs(rounding)), with_sign(delta - rounding)),
       .advice = advice_for(page),
       .evidence = {{"gaps between sections", "", rounding}, {"contents", "", delta - rounding}}},
      std::abs(rounding)};
}

}  // namespace sizediff
