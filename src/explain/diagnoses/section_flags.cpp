#include "explain/diagnoses/section_flags.h"

#include "explain/savings/savings.h"
#include "explain/savings/unused_sections.h"

namespace sizediff {

std::string section_advice(const Survey& build, std::span<const Index> symbols) {
  Offer offer;
  add_section_flags(Prospect(build), symbols, offer);
  return offer.change.compile_flags.empty() ? "" : sentence_for(offer.change) + " ";
}

}  // namespace sizediff
