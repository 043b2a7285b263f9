#include "ledger/analyze.h"

#include "attribute/attribute.h"
#include "base/version.h"
#include "code/isa/decoder.h"
#include "ledger/settle.h"

namespace sizediff {

Ledger analyze(const BuildFiles& files, const Rules& rules, const Detail& limit) {
  Image image = read_image(files, limit);
  limit_to_decoder(image);
  // Each of the image's three largest tables is handed over to the stage that uses it up.
  const Program program =
      trace_program(image, std::move(image.symbols), std::move(image.unwound_ranges), rules);
  Attribution attribution = attribute(program);
  Ledger ledger = settle_ledger(program, std::move(attribution), std::move(image.attachments));
  ledger.sizediff_version = version();
  ledger.rules_version = rules.version;
  files.file.release_pages();
  return ledger;
}

}  // namespace sizediff
