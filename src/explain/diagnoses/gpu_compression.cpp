// gpu-compression: the same GPU code takes other bytes, as its entries are compressed otherwise.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/prose.h"
#include "explain/diagnoses/causes.h"
#include "ledger/gpu_lookup.h"

namespace sizediff {
namespace {

// An entry records its method but not the level. Between nvcc's `balance` and `size`, machine code
// differs by about 8%.
constexpr double kLeastEffectOfLevel = 0.02;
constexpr double kSameUnpackedSize = 0.005;

GpuCompression main_method(const GpuTotal& total) {
  return static_cast<GpuCompression>(std::ranges::max_element(total.by_compression) -
                                     total.by_compression.begin());
}

std::string words_for(GpuCompression method) {
  if (method == GpuCompression::None) return "not compressed";
  return fmt::format("compressed with {}", kGpuCompressionNames[static_cast<std::size_t>(method)]);
}

// Other values in a table of the same size compress otherwise too.
std::int64_t bytes_of_tables(const Ledger& ledger) {
  std::int64_t bytes = 0;
  for (const GpuPiece& it : ledger.gpu.pieces) {
    const Piece& piece = ledger.pieces[it.piece];
    if (ledger.owners[piece.owner].kind != OwnerKind::GpuKernel &&
        piece.content != Content::Metadata) {
      bytes += static_cast<std::int64_t>(it.unpacked);
    }
  }
  return bytes;
}

// An architecture that both builds have.
struct Both {
  GpuTotal before;
  GpuTotal after;

  // What the new build's code takes beyond what it would at the old ratio.
  std::int64_t effect() const {
    return after.bytes - std::llround(static_cast<double>(before.bytes) *
                                      std::min(static_cast<double>(after.unpacked) /
                                                   static_cast<double>(before.unpacked),
                                               1e6));
  }
  bool changed_method() const {
    return main_method(before) != main_method(after) &&
           std::max(main_method(before), main_method(after)) != GpuCompression::Unknown;
  }
  bool changed_level() const {
    return main_method(before) == GpuCompression::Zstd &&
           main_method(after) == GpuCompression::Zstd &&
           static_cast<double>(std::abs(after.unpacked - before.unpacked)) <=
               kSameUnpackedSize * static_cast<double>(before.unpacked) &&
           static_cast<double>(std::abs(effect())) >=
               kLeastEffectOfLevel * static_cast<double>(before.bytes);
  }
};

std::string changes_of_method(std::span<const Both> changed) {
  std::map<std::pair<GpuCompression, GpuCompression>, std::vector<std::string>> by_change;
  for (const auto& [before, after] : changed) {
    by_change[{main_method(before), main_method(after)}].emplace_back(after.name);
  }
  std::string text;
  for (const auto& [methods, names] : by_change) {
    const bool one = names.size() == 1;
    text += fmt::format("{}{} {} {} and {} {}", text.empty() ? "" : "; ", listed(names, 4),
                        one ? "was" : "were", words_for(methods.first), one ? "is now" : "are now",
                        words_for(methods.second));
  }
  return text;
}

}  // namespace

std::optional<Cause> find_gpu_compression_change(const Inquiry& inquiry) {
  const std::vector<GpuTotal> olds = gpu_totals(inquiry.old_build->ledger);
  std::vector<Both> changed;
  for (const GpuTotal& after : gpu_totals(inquiry.build.ledger)) {
    const auto before = std::ranges::find(olds, after.name, &GpuTotal::name);
    if (before != olds.end() && before->unpacked > 0) changed.push_back({*before, after});
  }
  const bool is_recorded = std::ranges::any_of(changed, &Both::changed_method);
  std::erase_if(changed, [&](const Both& it) {
    return !(is_recorded ? it.changed_method() : it.changed_level());
  });
  Diagnosis diagnosis = {.basis = is_recorded ? Basis::Recorded : Basis::Inferred};
  std::int64_t effect = 0;
  for (const Both& it : changed) {
    effect += it.effect();
    diagnosis.evidence.push_back({std::string(it.after.name), "", it.effect()});
  }
  if (effect == 0 || (!is_recorded && bytes_of_tables(inquiry.build.ledger) >= std::abs(effect))) {
    return std::nullopt;
  }
  diagnosis.summary = fmt::format(
      "The compression of GPU code differs: {}. That accounts for about {} bytes.",
      is_recorded ? changes_of_method(changed)
                  : "it unpacks to the same size as before, as it would after a change of level",
      with_sign(effect));
  diagnosis.advice =
      effect < 0
          ? "Compile both with the same --compress-mode to see what the source changed."
          : "Compile with the old build's --compress-mode and -Xfatbin flags. The smallest is "
            "--compress-mode=size, which needs nvcc 12.8 and a driver for CUDA 12.4.";
  if (effect > 0) diagnosis.saving = effect;
  return Cause{std::move(diagnosis), std::abs(effect)};
}

}  // namespace sizediff
