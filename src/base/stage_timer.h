// Tells whoever is listening which stage is running and how long it took, for progress and
// --timings.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string_view>

namespace sizediff {

// Called, from any thread, when a stage starts (without seconds) and when it ends.
using StageListener = std::function<void(std::string_view stage, std::optional<double> seconds)>;

// Set it before any work starts.
void set_stage_listener(StageListener listener);

class StageTimer {
 public:
  // `stage` is a literal.
  explicit StageTimer(std::string_view stage);
  ~StageTimer();
  StageTimer(const StageTimer&) = delete;
  StageTimer& operator=(const StageTimer&) = delete;

 private:
  std::string_view stage_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace sizediff
