#include "ledger/analyze.h"

#include "attribute/attribute.h"
#include "base/version.h"
#include "code/isa/decoder.h"
#include "ledger/settle.h"

namespace sizediff {

Ledger analyze(const BuildFiles& files, const Rules& rules, const Detail& limit) {
  Image image = read_image(files, limit);
  limit_to_decoder(image);
  Program program(std::move(image), rules);
  TextPool texts;
  Attribution attribution = attribute(program, texts);
  Ledger ledger = settle_ledger(program, std::move(attribution), std::move(texts));
  ledger.sizediff_version = version();
  ledger.rules_version = rules.version;
  files.file.release_pages();
  return ledger;
}

}  // namespace sizediff
