#include "ledger/analyze.h"

#include "attribute/attribute.h"
#include "base/version.h"
#include "ledger/settle.h"

namespace sizediff {

Ledger analyze(const BuildFiles& files, const Rules& rules, const Detail& limit) {
  Program program(read_image(files, limit), rules);
  TextPool texts;
  Attribution attribution = attribute(program, texts);
  Ledger ledger = settle_ledger(program, std::move(attribution), std::move(texts));
  ledger.sizediff_version = version();
  ledger.rules_version = rules.version;
  files.file.release_pages();
  return ledger;
}

}  // namespace sizediff
