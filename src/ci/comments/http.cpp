#include "ci/comments/http.h"

#include <curl/curl.h>

#include <array>
#include <cctype>
#include <filesystem>
#include <memory>

#include "base/environment.h"
#include "base/letter_case.h"
#include "base/version.h"
#include "ci/comments/post_error.h"

namespace sizediff {
namespace {

// A page of 100 GitLab notes of the greatest length fits.
constexpr std::size_t kLargestResponse = 256 << 20;

template <typename Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

std::string url_part(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  const unsigned flags = part == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0;
  if (curl_url_get(url, part, &text, flags) != CURLUE_OK) return "";
  std::string copy = text;
  curl_free(text);
  return copy;
}

std::size_t take_body(char* data, std::size_t /*one*/, std::size_t size, void* response) {
  std::string& body = static_cast<HttpResponse*>(response)->body;
  if (body.size() + size > kLargestResponse) return 0;
  body.append(data, size);
  return size;
}

std::size_t take_header(char* data, std::size_t /*one*/, std::size_t size, void* response) {
  const std::string_view line(data, size);
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return size;
  const std::size_t start = line.find_first_not_of(" \t\r\n", colon + 1);
  if (start == std::string_view::npos) return size;
  auto& headers = static_cast<HttpResponse*>(response)->headers;
  std::string& value = headers[lower_case(line.substr(0, colon))];
  if (!value.empty()) value += ", ";
  value += line.substr(start, line.find_last_not_of(" \t\r\n") + 1 - start);
  return size;
}

bool is_loopback(const std::string& host) {
  const bool numeric = host.find_first_not_of("0123456789.") == std::string::npos;
  return host == "localhost" || host == "[::1]" || (numeric && host.starts_with("127."));
}

// A packaged libcurl would look for certificates where the machine that built it had them.
std::string certificate_file() {
  std::string chosen = environment({"CURL_CA_BUNDLE", "SSL_CERT_FILE"});
  if (!chosen.empty()) return chosen;
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored)) return path;
  }
  return "";
}

Owned<curl_slist> header_list(const std::vector<std::string>& headers) {
  // Without this, libcurl asks for leave to send a long body, and waits a second for it.
  Owned<curl_slist> list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const std::string& header : headers) curl_slist_append(list.get(), header.c_str());
  return list;
}

}  // namespace

std::optional<Url> parse_url(const std::string& reference, const std::string& base) {
  const Owned<CURLU> url(curl_url(), curl_url_cleanup);
  if (!base.empty()) curl_url_set(url.get(), CURLUPART_URL, base.c_str(), 0);
  if (curl_url_set(url.get(), CURLUPART_URL, reference.c_str(), 0) != CURLUE_OK) return {};
  const std::string scheme = url_part(url.get(), CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return {};
  if (!url_part(url.get(), CURLUPART_USER).empty()) return {};
  const std::string host = lower_case(url_part(url.get(), CURLUPART_HOST));
  return Url{url_part(url.get(), CURLUPART_URL), host,
             fmt::format("{}://{}:{}", scheme, host, url_part(url.get(), CURLUPART_PORT))};
}

std::string url_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) || c == '-' || c == '_' || c == '.';
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

std::optional<std::time_t> parse_http_date(const std::string& text) {
  const std::time_t time = curl_getdate(text.c_str(), nullptr);
  return time < 0 ? std::nullopt : std::optional(time);
}

std::string HttpResponse::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

// Each request has a connection of its own. On one that is reused and found dead, libcurl would
// send the request again by itself, and so could post twice.
HttpResponse send(const HttpRequest& request) {
  const Owned<CURL> handle(curl_easy_init(), curl_easy_cleanup);
  if (!handle) fail_post("cannot start libcurl.");
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(handle.get(), option, value);
  };
  HttpResponse response;
  std::array<char, CURL_ERROR_SIZE> error{};
  const Owned<curl_slist> headers = header_list(request.headers);
  set(CURLOPT_URL, request.url.text.c_str());
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_USERAGENT, fmt::format("sizediff/{}", version()).c_str());
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
  set(CURLOPT_WRITEFUNCTION, take_body);
  set(CURLOPT_WRITEDATA, &response);
  set(CURLOPT_HEADERFUNCTION, take_header);
  set(CURLOPT_HEADERDATA, &response);
  set(CURLOPT_ERRORBUFFER, error.data());
  if (!request.body.empty()) set(CURLOPT_POSTFIELDS, request.body.c_str());
  if (is_loopback(request.url.host)) set(CURLOPT_NOPROXY, "*");
  if (const std::string file = certificate_file(); !file.empty()) set(CURLOPT_CAINFO, file.c_str());

  const CURLcode result = curl_easy_perform(handle.get());
  if (result != CURLE_OK) {
    return {.body = error[0] != '\0' ? error.data() : curl_easy_strerror(result)};
  }
  curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &response.status);
  return response;
}

}  // namespace sizediff
