// page-rounding: the gaps that put segments on pages are most of a file, or of its change.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/prose.h"
#include "explain/diagnoses/causes.h"
#include "explain/paging.h"
#include "explain/tools.h"

namespace sizediff {
namespace {

constexpr std::int64_t kCommonPage = 4096;

std::string advice_for(const Ledger& ledger, std::int64_t page) {
  if (is_firmware(ledger)) return "Judge by `load`: the gaps do not go to flash.";
  std::string advice = "Judge by `load`, which leaves the gaps out.";
  if (page > kCommonPage) {
    advice += " If the target's pages are smaller, link with -Wl,-z,max-page-size=4096.";
  } else if (const Linker linker = linker_of(ledger.provenance);
             linker == Linker::Gnu || linker == Linker::Unknown) {
    // Only GNU ld gives code pages of its own by default.
    advice += " -Wl,-z,noseparate-code makes fewer of them.";
  }
  return advice;
}

bool is_on_disk(Measure measure) {
  return measure == Measure::File || measure == Measure::Stripped;
}

std::optional<Cause> in_one(const Ledger& ledger, const Paging& paging, std::int64_t stripped) {
  if (paging.gaps * 4 < stripped || paging.gaps < kCommonPage) return std::nullopt;
  return Cause{{.summary = fmt::format("{} of the stripped file's {} bytes are gaps that put its "
                                       "segments on pages of {} bytes.",
                                       with_commas(paging.gaps), with_commas(stripped),
                                       with_commas(paging.page_size)),
                .advice = advice_for(ledger, paging.page_size),
                .evidence = {{"gaps between sections", "", paging.gaps}},
                .basis = Basis::Recorded},
               paging.gaps};
}

std::string steps_of(std::int64_t delta, const Paging& before, const Paging& after) {
  if (before.page_size != after.page_size) {
    return fmt::format(", as its pages went from {} to {} bytes", with_commas(before.page_size),
                       with_commas(after.page_size));
  }
  const std::int64_t pages = whole_pages(delta, before, after);
  return pages == 0 ? fmt::format(", in pages of {} bytes", with_commas(after.page_size))
                    : fmt::format(", exactly {}", counted(pages, "page"));
}

}  // namespace

std::optional<Cause> find_page_rounding(const Inquiry& inquiry) {
  const Ledger& ledger = inquiry.build.ledger;
  const std::optional<Paging> paging = paging_of(ledger);
  if (!paging || !paging->has_pages() || inquiry.measure == Measure::Ram) return std::nullopt;
  const std::int64_t stripped = total(ledger, Measure::Stripped).value_or(0);
  if (inquiry.old_build == nullptr) {
    return is_on_disk(inquiry.measure) ? in_one(ledger, *paging, stripped) : std::nullopt;
  }

  if (!is_on_disk(inquiry.measure) && is_firmware(ledger)) return std::nullopt;
  const Ledger& old_build = inquiry.old_build->ledger;
  const std::optional<Paging> before = paging_of(old_build);
  if (!before) return std::nullopt;
  const std::int64_t page = paging->page_size;
  const std::int64_t delta = stripped - total(old_build, Measure::Stripped).value_or(0);
  const std::int64_t rounding = paging->gaps - before->gaps;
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
                              steps_of(delta, *before, *paging), with_commas(std::abs(rounding)),
                              with_sign(delta - rounding)),
       .advice = advice_for(ledger, page),
       .evidence = {{"gaps between sections", "", rounding}, {"contents", "", delta - rounding}},
       .basis = Basis::Recorded},
      std::abs(rounding)};
}

}  // namespace sizediff
