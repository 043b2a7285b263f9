#include "base/stage_timer.h"

namespace sizediff {
namespace {

StageListener& listener() {
  static StageListener current;
  return current;
}

}  // namespace

void set_stage_listener(StageListener new_listener) { listener() = std::move(new_listener); }

StageTimer::StageTimer(std::string_view stage)
    : stage_(stage), start_(std::chrono::steady_clock::now()) {
  if (listener()) listener()(stage_, std::nullopt);
}

StageTimer::~StageTimer() {
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
  if (listener()) listener()(stage_, taken.count());
}

}  // namespace sizediff
