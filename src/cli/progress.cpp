#include "cli/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/stage_timer.h"
#include "cli/held_signals.h"

namespace sizediff {

Progress::Progress(bool timings) : timings_(timings) {
  set_stage_listener(
      [this](std::string_view stage, std::optional<double> seconds) { note(stage, seconds); });
  if (isatty(STDERR_FILENO) == 0) return;
  const HeldSignals held;
  painter_ = std::thread([this] { draw_until_done(); });
}

Progress::~Progress() {
  set_stage_listener({});
  {
    const std::lock_guard<std::mutex> guard(lock_);
    done_ = true;
  }
  ended_.notify_one();
  if (painter_.joinable()) painter_.join();
  if (timings_) print_timings();
}

void Progress::note(std::string_view stage, std::optional<double> seconds) {
  const std::lock_guard<std::mutex> guard(lock_);
  auto timing = std::find_if(stages_.begin(), stages_.end(),
                             [&](const Timing& known) { return known.stage == stage; });
  if (timing == stages_.end()) timing = stages_.insert(timing, {stage});
  if (!seconds) return running_.push_back(stage);
  timing->seconds += *seconds;
  const auto ended = std::find(running_.begin(), running_.end(), stage);
  if (ended != running_.end()) running_.erase(ended);
}

void Progress::draw_until_done() {
  using std::chrono::milliseconds;
  std::unique_lock<std::mutex> guard(lock_);
  std::size_t drawn = 0;
  const auto draw = [&](const std::string& line) {
    std::fputs(fmt::format("\r{:<{}}\r", line, drawn).c_str(), stderr);
    drawn = line.size();
  };
  while (!ended_.wait_for(guard, milliseconds(drawn == 0 ? 1000 : 200), [&] { return done_; })) {
    draw(fmt::format("sizediff: {} ({:.0f} s)", running_.empty() ? "working" : running_.back(),
                     elapsed()));
  }
  if (drawn > 0) draw("");
}

void Progress::print_timings() const {
  std::string text = "sizediff: timings, with the two builds' added where both have the stage\n";
  for (const Timing& timing : stages_) {
    text += fmt::format("{:9.3f} s  {}\n", timing.seconds, timing.stage);
  }
  text += fmt::format("{:9.3f} s  total, by the clock\n", elapsed());
  std::fputs(text.c_str(), stderr);
}

double Progress::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace sizediff
