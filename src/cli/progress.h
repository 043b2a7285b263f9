// What a long run tells standard error: the stage that it is in, and how long each took.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <vector>

namespace sizediff {

// On a terminal, shows the running stage from the first second on. It clears its line when it goes,
// so let it go before anything is printed.
class Progress {
 public:
  // With `timings`, prints each stage's time at the end.
  explicit Progress(bool timings);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

 private:
  struct Timing {
    std::string_view stage;
    double seconds = 0;
  };

  void note(std::string_view stage, std::optional<double> seconds);
  void draw_until_done();
  void print_timings() const;
  double elapsed() const;

  const bool timings_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex lock_;
  std::condition_variable ended_;
  bool done_ = false;
  std::vector<std::string_view> running_;
  std::vector<Timing> stages_;
  std::thread painter_;
};

}  // namespace sizediff
