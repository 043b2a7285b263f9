// What GitHub's and GitLab's APIs ask of a client: to follow redirects and pages, to wait out rate
// limits, and to try again after a server's error. The token goes to the API's origin alone.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "ci/comments/http.h"

namespace sizediff {

// Takes a sentence for the user.
using Notice = std::function<void(const std::string&)>;

struct Patience {
  // For one request.
  std::chrono::milliseconds timeout = std::chrono::seconds(15);
  // For all rate limits together.
  std::chrono::seconds longest_wait = std::chrono::seconds(180);
};

// No answer came, or the server failed: the request may or may not have taken effect.
bool is_unsettled(const HttpResponse& response);
bool is_success(const HttpResponse& response);

class RestClient {
 public:
  // `headers` carry `token`. Throws Error if `api_url` is no http or https URL.
  RestClient(const std::string& api_url, std::vector<std::string> headers, std::string token,
             Patience patience, Notice notice);

  // Returns any answer but a redirect or a rate limit. `path` follows the API's URL.
  HttpResponse send_once(const std::string& method, const std::string& path,
                         const std::string& body = {});

  // As send_once, but tries again while the answer is unsettled. Not for POST.
  HttpResponse send_until_settled(const std::string& method, const std::string& path,
                                  const std::string& body = {});

  // Hands each page of a list to `take`. Returns the last answer, which is a failure if a page
  // could not be had. `path` has a query.
  HttpResponse get_pages(const std::string& path,
                         const std::function<void(const std::string& body)>& take);

  // Waits after failure number `attempt`, counted from 0. False where there have been too many.
  bool pause_after(const HttpResponse& failure, int attempt) const;

  // "status 404 (Not Found)", or why no answer came. It never holds the token.
  std::string describe(const HttpResponse& response) const;

  const std::string& host() const { return api_.host; }

 private:
  Url url_of(const std::string& path) const;
  HttpResponse exchange(const std::string& method, Url url, const std::string& body);
  HttpResponse exchange_until_settled(const std::string& method, const Url& url,
                                      const std::string& body);
  Url redirected(const Url& from, const HttpResponse& response) const;
  void wait_out(std::chrono::seconds wait);
  std::string without_token(std::string text) const;

  Url api_;
  std::vector<std::string> headers_;
  std::string token_;
  Patience patience_;
  Notice notice_;
  std::chrono::seconds waited_{0};
};

}  // namespace sizediff
