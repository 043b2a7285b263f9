#include "ci/comments/rest_client.h"

#include <algorithm>
#include <charconv>
#include <thread>

#include "base/prose.h"
#include "ci/comments/api_json.h"
#include "ci/comments/post_error.h"

namespace sizediff {
namespace {

using std::chrono::seconds;

constexpr int kMostAttempts = 4;
constexpr int kMostRedirects = 5;
constexpr int kMostRateLimits = 8;
constexpr int kMostPages = 500;
constexpr std::chrono::milliseconds kFirstPause{500};
constexpr std::size_t kLongestServerMessage = 300;

std::optional<std::int64_t> whole_number(const std::string& text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < 0) return {};
  return number;
}

// By the server's clock, which the machine's may not agree with.
seconds time_until(std::int64_t moment, const HttpResponse& response) {
  return seconds(moment - parse_http_date(response.header("date")).value_or(std::time(nullptr)));
}

// How long to wait, where the answer is a rate limit. GitHub answers 403 both for a limit and for
// a token that lacks a permission.
std::optional<seconds> rate_limit_wait(const HttpResponse& response) {
  if (response.status != 403 && response.status != 429) return {};
  const std::string retry_after = response.header("retry-after");
  if (const auto wait = whole_number(retry_after)) return seconds(*wait);
  if (const auto moment = parse_http_date(retry_after)) return time_until(*moment, response);
  for (const std::string prefix : {"x-ratelimit-", "ratelimit-"}) {
    const auto reset = whole_number(response.header(prefix + "reset"));
    if (reset && response.header(prefix + "remaining") == "0") return time_until(*reset, response);
  }
  if (response.status == 429 || response.body.find("rate limit") != std::string::npos) {
    return seconds(60);
  }
  return {};
}

bool is_redirect(const HttpResponse& response) {
  return response.status / 100 == 3 && !response.header("location").empty();
}

Url parse_api_url(const std::string& text) {
  std::optional<Url> url = parse_url(text);
  if (!url) fail("the API's address must be an http or https URL, with no user name or password.");
  while (url->text.ends_with('/')) url->text.pop_back();
  return *url;
}

}  // namespace

bool is_unsettled(const HttpResponse& response) {
  return response.status == 0 || response.status == 408 || response.status >= 500;
}

bool is_success(const HttpResponse& response) { return response.status / 100 == 2; }

RestClient::RestClient(const std::string& api_url, std::vector<std::string> headers,
                       std::string token, Patience patience, Notice notice)
    : api_(parse_api_url(api_url)),
      headers_(std::move(headers)),
      token_(std::move(token)),
      patience_(patience),
      notice_(std::move(notice)) {
  headers_.emplace_back("Content-Type: application/json");
}

HttpResponse RestClient::send_once(const std::string& method, const std::string& path,
                                   const std::string& body) {
  return exchange(method, url_of(path), body);
}

HttpResponse RestClient::send_until_settled(const std::string& method, const std::string& path,
                                            const std::string& body) {
  return exchange_until_settled(method, url_of(path), body);
}

HttpResponse RestClient::get_pages(const std::string& path,
                                   const std::function<void(const std::string&)>& take) {
  Url url = url_of(path);
  std::string previous;
  for (int page = 1; page <= kMostPages; ++page) {
    HttpResponse response = exchange_until_settled("GET", url, {});
    if (!is_success(response)) return response;
    // GitLab can answer with an empty page that is not the last, but no full one comes twice.
    if (response.body == previous && previous.find('{') != std::string::npos) return response;
    take(response.body);

    const std::string link = next_link(response.header("link"));
    if (link.empty() && response.header("x-next-page").empty()) return response;
    // A server behind a proxy may give its inner name in links; it takes page numbers too.
    const std::optional<Url> next = link.empty() ? std::nullopt : parse_url(link, url.text);
    const bool at_home = next && next->origin == api_.origin;
    url = at_home ? *next : url_of(fmt::format("{}&page={}", path, page + 1));
    previous = std::move(response.body);
  }
  fail_post("{} gave over {} pages of one list.", host(), kMostPages);
}

bool RestClient::pause_after(const HttpResponse& failure, int attempt) const {
  if (attempt + 1 >= kMostAttempts) return false;
  notice_(fmt::format("{}: {}. Trying again.", host(), describe(failure)));
  std::this_thread::sleep_for(kFirstPause * (1 << attempt));
  return true;
}

std::string RestClient::describe(const HttpResponse& response) const {
  const std::string message =
      printable(without_token(error_message(response.body)).substr(0, kLongestServerMessage));
  if (response.status == 0) return fmt::format("no answer ({})", message);
  return fmt::format("status {}{}", response.status, message.empty() ? "" : " (" + message + ")");
}

Url RestClient::url_of(const std::string& path) const {
  return {api_.text + path, api_.host, api_.origin};
}

HttpResponse RestClient::exchange(const std::string& method, Url url, const std::string& body) {
  for (int redirects = 0, limits = 0;;) {
    HttpResponse response = send({method, url, headers_, body, patience_.timeout});
    if (is_redirect(response)) {
      if (++redirects > kMostRedirects) fail_post("{} redirects without end.", host());
      url = redirected(url, response);
    } else if (const std::optional<seconds> wait = rate_limit_wait(response)) {
      if (++limits > kMostRateLimits) fail_post("{} does not lift its rate limit.", host());
      wait_out(std::max(*wait, seconds(1)));
    } else {
      return response;
    }
  }
}

HttpResponse RestClient::exchange_until_settled(const std::string& method, const Url& url,
                                                const std::string& body) {
  for (int attempt = 0;; ++attempt) {
    HttpResponse response = exchange(method, url, body);
    if (!is_unsettled(response) || !pause_after(response, attempt)) return response;
  }
}

Url RestClient::redirected(const Url& from, const HttpResponse& response) const {
  const std::optional<Url> to = parse_url(response.header("location"), from.text);
  if (to && to->origin == api_.origin) return *to;
  fail_post(
      "{} redirects to {}, and the token is never sent to another host. If that is the API's "
      "address, give it with --api-url.",
      api_.origin, to ? printable(without_token(to->origin)) : "an address that is not http");
}

void RestClient::wait_out(seconds wait) {
  if (wait > patience_.longest_wait - waited_) {
    fail_post("the rate limit of {} lasts for another {}. Run again later, or raise --max-wait.",
              host(), counted(wait.count(), "second"));
  }
  notice_(fmt::format("{}: rate limit. Waiting {}.", host(), counted(wait.count(), "second")));
  std::this_thread::sleep_for(wait);
  waited_ += wait;
}

std::string RestClient::without_token(std::string text) const {
  constexpr std::string_view kMask = "***";
  for (std::size_t at = 0; (at = text.find(token_, at)) != std::string::npos; at += kMask.size()) {
    text.replace(at, token_.size(), kMask);
  }
  return text;
}

}  // namespace sizediff
