// One HTTP request and its answer. Nothing here follows a redirect or tries again.
#pragma once

#include <chrono>
#include <ctime>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sizediff {

struct Url {
  std::string text;
  std::string host;
  // Scheme, host and port: "https://example.org:443".
  std::string origin;
};

// `reference`, which may be relative to `base`. Nothing unless the result is an http or https URL
// without a user name.
std::optional<Url> parse_url(const std::string& reference, const std::string& base = {});

// `text` as one segment of a path or one value of a query.
std::string url_escaped(std::string_view text);

std::optional<std::time_t> parse_http_date(const std::string& text);

struct HttpRequest {
  std::string method;
  Url url;
  // Each is "Name: value".
  std::vector<std::string> headers;
  std::string body;
  std::chrono::milliseconds timeout{0};
};

struct HttpResponse {
  // 0 where no whole answer came; `body` then says why.
  long status = 0;
  // The names are in lower case.
  std::map<std::string, std::string> headers;
  std::string body;

  std::string header(const std::string& name) const;
};

HttpResponse send(const HttpRequest& request);

}  // namespace sizediff
