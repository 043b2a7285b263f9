#include <cstdlib>

#include "base/input_file.h"
#include "ci/comments/comment.h"
#include "ci/comments/comment_body.h"
#include "ci/comments/post_error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/output_file.h"
#include "report/json/json.h"

namespace sizediff {
namespace {

std::chrono::milliseconds parse_timeout(const std::string& text) {
  constexpr double kLongest = 24 * 60 * 60;
  char* end = nullptr;
  const double seconds = std::strtod(text.c_str(), &end);
  const bool in_range = seconds >= 0.001 && seconds <= kLongest;
  if (*end != '\0' || !in_range) fail("--timeout takes a number of seconds, not '{}'.", text);
  return std::chrono::milliseconds(static_cast<std::int64_t>(seconds * 1000));
}

void add_destination_options(CommandLine& line, CommentOptions& options) {
  Destination& to = options.destination;
  line.heading("Where it goes, by default as the CI's environment says");
  line.option("--provider", "NAME", "github or gitlab",
              [&](const std::string& name) { options.provider = choose_provider(name).name(); });
  line.option("--repo", "REPOSITORY", "OWNER/NAME on GitHub; a project's id or path on GitLab",
              [&](const std::string& repository) { to.repository = repository; });
  line.number_option("--pr", "The number of the pull request or merge request", 1,
                     [&](std::uint32_t number) { to.request.number = number; });
  line.option("--api-url", "URL", "The API of a server of your own: https://HOST/api/v3 or /api/v4",
              [&](const std::string& url) { to.api_url = url; });
}

void add_patience_options(CommandLine& line, Patience& patience) {
  line.heading("How long to wait");
  line.option("--timeout", "SECONDS",
              fmt::format("For each request; default {}", patience.timeout.count() / 1000),
              [&](const std::string& text) { patience.timeout = parse_timeout(text); });
  line.number_option(
      "--max-wait",
      fmt::format("Seconds in all for rate limits; default {}", patience.longest_wait.count()), 0,
      [&](std::uint32_t seconds) { patience.longest_wait = std::chrono::seconds(seconds); });
}

}  // namespace

ExitStatus run_comment(CommandLine& line) {
  std::vector<std::string> paths;
  CommentOptions options;
  bool dry_run = false;
  line.arguments("REPORT", "A report in JSON; several make one comment", paths);
  line.option("--key", "TEXT", "Keeps a comment of its own for each key, such as a target's name",
              [&](const std::string& key) { options.key = key; });
  line.option("--report-url", "URL", "A link to the whole report, for the end of the comment",
              [&](const std::string& url) { options.report_url = url; });
  line.flag("--dry-run", "Print the comment, and send nothing", [&] { dry_run = true; });
  add_destination_options(line, options);
  add_patience_options(line, options.patience);
  line.footer(
      R"(The token comes from GITHUB_TOKEN or GITLAB_TOKEN. Where GITHUB_STEP_SUMMARY is set, the
report goes to the job summary too.

Examples:
  sizediff comment report.json                    in GitHub Actions or GitLab CI
  sizediff comment app.json boot.json --dry-run

Exit status: 0 done, 2 bad usage or input, 3 the comment could not be posted.
)");
  if (!line.parse()) return ExitStatus::Done;

  std::vector<Report> reports;
  reports.reserve(paths.size());
  for (const std::string& path : paths) {
    reports.push_back(report_from_json(InputFile::open(path).text(), path));
  }
  tell_targets_apart(reports, paths);
  if (dry_run) {
    write_output("-", preview_comment(reports, options) + '\n');
    write_job_summary(reports, options);
    return ExitStatus::Done;
  }
  try {
    post_comment(reports, options, print_message);
  } catch (const PostError& error) {
    print_message(error.what());
    return ExitStatus::NotPosted;
  }
  return ExitStatus::Done;
}

}  // namespace sizediff
