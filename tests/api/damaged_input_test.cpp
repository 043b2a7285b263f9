#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/time.h>

#include <csignal>
#include <filesystem>
#include <random>

#include "read/lief/contained.h"
#include "sizediff/sizediff.h"
#include "support/locations.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

#if defined(__SANITIZE_ADDRESS__)
constexpr bool kSanitized = true;
#elif defined(__has_feature)
constexpr bool kSanitized = __has_feature(address_sanitizer);
#else
constexpr bool kSanitized = false;
#endif

// While it lives the process has 4 GB of addresses, unless AddressSanitizer needs terabytes, and
// a timer aborts it, which makes doctest say what was being read.
class Guard {
 public:
  Guard() : handler_(std::signal(SIGPROF, [](int) { std::abort(); })) {
    getrlimit(RLIMIT_AS, &before_);
    const rlimit capped = {std::min<rlim_t>(before_.rlim_cur, 4'000'000'000), before_.rlim_max};
    if (!kSanitized) setrlimit(RLIMIT_AS, &capped);
  }
  ~Guard() {
    allow_seconds(0);
    std::signal(SIGPROF, handler_);
    setrlimit(RLIMIT_AS, &before_);
  }

  // Of processor time, which a busy machine does not use up.
  void allow_seconds(int seconds) const {
    const itimerval timer = {.it_value = {.tv_sec = seconds}};
    setitimer(ITIMER_PROF, &timer, nullptr);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

void damage_once(std::string& bytes, std::mt19937& random) {
  const auto below = [&](std::size_t limit) { return random() % limit; };
  // An ELF file has its headers at both ends, and they matter most.
  const std::size_t edge = std::min<std::size_t>(bytes.size(), 600);
  const std::size_t places[] = {below(bytes.size()), below(bytes.size()), below(edge),
                                bytes.size() - 1 - below(edge)};
  const std::size_t at = places[below(4)];
  const std::size_t length = std::min(bytes.size() - at, std::size_t{1} << below(4));
  const std::size_t digit = bytes.find_first_of("0123456789", at);
  switch (below(12)) {
    case 0:
      bytes.resize(at + 1);
      break;
    case 1:
      bytes.insert(at, bytes.substr(below(bytes.size()), below(200)));
      break;
    case 2:
      bytes.erase(at + 1, below(200));
      break;
    case 3:
    case 4:
      if (digit != bytes.npos) bytes.replace(digit, 1, length * 2, "19f"[below(3)]);
      break;
    case 5:
    case 6:
    case 7:
      bytes.replace(at, length, length, "\0\xff\x7f\x80"[below(4)]);
      break;
    default:
      bytes[at] ^= 1 << below(8);
  }
}

struct Tally {
  int results = 0;
  int refusals = 0;
};

// `whole` is the input before the damage. Every other case is compared with it.
void expect_result_or_refusal(const std::string& whole, const std::string& damaged,
                              const ReportOptions& options, bool compare, Tally& tally) {
  try {
    const SizeReport report =
        compare ? compare_builds(whole, damaged, options) : show_build(damaged, options);
    std::int64_t sum = 0;
    for (const SizeReport::Row& row : report.rows()) sum += row.new_size;
    REQUIRE(sum == report.new_total(options.measure));
    REQUIRE_FALSE(report.render().empty());
    ++tally.results;
  } catch (const Error& error) {
    const std::string message = error.what();
    const bool names_a_file =
        message.find("damaged-input") != message.npos || message.starts_with(whole);
    REQUIRE_MESSAGE(names_a_file, message);
    ++tally.refusals;
  }
}

TEST_CASE(
    "thousands of damaged binaries, maps, archives and packages end in a result or a refusal") {
  const Workspace work;
  work.must_run(shell_quoted(source_path("fuzz/make-seeds")) + " .");
  const char* more = std::getenv("SIZEDIFF_DAMAGED_INPUTS");
  const int count = more ? std::stoi(more) : 1000;
  const Guard guard;
  for (const std::string kind : {"elf", "macho", "pe", "map", "archive", "package"}) {
    const bool is_for_lief = kind == "macho" || kind == "pe";
    if (is_for_lief && !has_lief()) continue;
    std::vector<std::string> seeds;
    std::istringstream names(work.must_run("ls " + kind));
    for (std::string name; names >> name;) seeds.push_back(name);
    if (seeds.empty()) {
      report_skipped("no installed compiler makes inputs of the kind " + kind);
      continue;
    }
    Tally tally;
    for (int number = 0; number < count; ++number) {
      std::mt19937 random(number);
      const std::string& seed = seeds[random() % seeds.size()];
      INFO("case ", number, " of ", kind, "/", seed);
      std::string bytes = work.read(kind + "/" + seed);
      for (unsigned left = 1 + random() % 4; left > 0; --left) damage_once(bytes, random);
      std::string whole = work.path(kind + "/" + seed);
      std::string damaged = work.write(kind + "/damaged-input", bytes);

      ReportOptions options{.measure = kind == "map" || number % 3 == 0 ? "load" : "file"};
      const std::string elf = work.path((is_for_lief ? kind : "elf") + "/" + seed);
      const std::string map = work.path("map/" + seed);
      if (number % 3 == 1 && std::filesystem::exists(elf) && std::filesystem::exists(map)) {
        options.new_map = kind == "map" ? damaged : map;
        if (kind == "map") damaged = whole = elf;
      }
      guard.allow_seconds(10);
      expect_result_or_refusal(whole, damaged, options, number % 2 == 0, tally);
    }
    // Otherwise the damage is too mild or too crude to test much.
    CHECK(tally.results > count / 20);
    CHECK(tally.refusals > count / 100);
  }
}

}  // namespace
}  // namespace sizediff::test
