#include "ledger/analyze.h"

#include "attribute/attribute.h"
#include "base/file_name.h"
#include "base/version.h"
#include "code/isa/decoder.h"
#include "code/sharing/shared_work.h"
#include "ledger/linked_models.h"
#include "ledger/settle.h"
#include "ledger/sites.h"
#include "read/cuda/fatbins.h"
#include "rules/loaded_rules.h"

namespace sizediff {

std::shared_ptr<SharedWork> make_shared_work() { return std::make_shared<SharedWork>(); }

Ledger analyze(const BuildFiles& files, const Rules& rules, const Detail& limit,
               std::shared_ptr<SharedWork> shared) {
  Image image = read_image(files, limit);
  limit_to_decoder(image);
  if (!image.provenance.detail.code && !image.fixups.empty()) {
    // Objects were linked for a decoder that this build lacks.
    const Provenance provenance = image.provenance;
    image = read_image(files, provenance.detail);
    image.provenance = provenance;
  }
  const bool has_bytes = image.provenance.detail.contents;
  if (has_bytes) find_fatbins(image, limit.code);
  const std::vector<FoundModel> models = find_models(image);
  // Each of the image's three largest tables is handed over to the stage that uses it up.
  const Program program =
      trace_program(image, std::move(image.symbols), std::move(image.unwound_ranges), rules,
                    ranges_of(models), std::move(shared));
  Attribution attribution = attribute(program);
  // Names are a third of a large ledger, and a mapped file's pages can be given back.
  if (files.file.is_mapped()) attribution.texts.borrow_from(files.file);
  Ledger ledger = settle_ledger(program, std::move(attribution), std::move(image.attachments));
  if (has_bytes) ledger.gpu.depth = limit.code ? GpuDepth::Kernels : GpuDepth::Entries;
  mark_prebuilt(ledger, rules);
  add_sites(program, rules, ledger);
  add_linked_models(program, models, ledger);
  ledger.sizediff_version = version();
  ledger.rules_version = rules.version;
  files.file.release_pages();
  return ledger;
}

void mark_prebuilt(Ledger& ledger, const Rules& rules) {
  const RuleFiles files(rules, ledger.runtimes);
  for (Object& object : ledger.objects) {
    object.prebuilt =
        files.matching(&RuleFile::prebuilt, file_name_of(object.linked_file())) != nullptr;
  }
}

}  // namespace sizediff
