#include "read/model/model_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/prose.h"

namespace sizediff {
namespace {

// An entry takes at least a byte, and readers come back to a tensor for each call that has it.
constexpr std::uint64_t kStepsForEachByte = 16;

}  // namespace

ModelBuilder::ModelBuilder(ModelFormat format, Bytes file)
    : model_{format},
      file_size_(file.size()),
      steps_left_(std::min(kMostModelSteps, 10'000 + kStepsForEachByte * file.size())) {}

void ModelBuilder::spend(std::uint64_t steps) {
  if (steps > steps_left_) throw Damage("its tables have too many entries, or repeat each other");
  steps_left_ -= steps;
}

void ModelBuilder::reach(std::uint64_t offset, std::uint64_t size, std::string_view what) {
  if (!fits(offset, size, file_size_)) {
    throw Damage(fmt::format("{} lie past its end, so it may be cut short", what));
  }
  model_.size = std::max(model_.size, offset + size);
}

std::string ModelBuilder::name(std::string_view text) {
  if (text.size() > kLongestOperatorName) {
    throw Damage(fmt::format("a name has over {}", counted(kLongestOperatorName, "byte")));
  }
  spend(text.size() / 16);
  return std::string(text);
}

void ModelBuilder::store(std::uint64_t entries) {
  entries_ += entries;
  if (entries_ > kMostCallEntries) {
    throw Damage(
        fmt::format("its distinct calls have over {}", counted(kMostCallEntries, "argument")));
  }
}

void ModelBuilder::add_call(ModelCall call) {
  if (call.name.empty() && call.opcode == kNoNumber) throw Damage("an operator has no name");
  const std::uint64_t entries =
      1 + call.values.size() + (call.name.size() + call.domain.size()) / 16;
  if (calls_.insert(std::move(call)).second) store(entries);
}

void ModelBuilder::add_delegate(std::string_view id) {
  if (id.empty()) throw Damage("a delegate has no name");
  if (delegates_.insert(name(id)).second) store(1 + id.size() / 16);
}

Model ModelBuilder::finish() {
  model_.calls.assign(calls_.begin(), calls_.end());
  model_.delegates.assign(delegates_.begin(), delegates_.end());
  return std::move(model_);
}

}  // namespace sizediff
