// What differs between the services that host pull requests. One more is one more file and one
// line in provider.cpp.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ci/comments/api_json.h"

namespace sizediff {

// Where a comment goes. It comes from options and from the CI's environment, never from a report.
struct Destination {
  std::string api_url;
  std::string repository;
  PullRequest request;
};

class Provider {
 public:
  virtual ~Provider() = default;

  // As --provider takes it.
  virtual std::string_view name() const = 0;
  // "pull request".
  virtual std::string_view request_noun() const = 0;
  // In bytes.
  virtual std::size_t longest_body() const = 0;

  // Whether the environment is that of this service's CI.
  virtual bool is_running_here() const = 0;
  // Fills in, from the environment, what the options have left empty. Throws Error where there is
  // no repository.
  virtual Destination completed(Destination given) const = 0;
  // Empty where the environment has none.
  virtual std::string token() const = 0;
  virtual std::vector<std::string> headers(const std::string& token) const = 0;

  // Paths under the API's URL.
  virtual std::string comments_path(const Destination& to) const = 0;
  virtual std::string comment_path(const Destination& to, std::int64_t id) const = 0;
  virtual std::string update_method() const = 0;

  // Sentences that say what to do.
  virtual std::string_view advice_without_request() const = 0;
  virtual std::string_view advice_without_token() const = 0;
  virtual std::string_view advice_when_forbidden() const = 0;
};

const Provider& github();
const Provider& gitlab();

// The one of that name or, for an empty name, the one whose CI this is. Throws Error for none.
const Provider& choose_provider(std::string_view name);

// The number that `text` starts with, or 0.
std::int64_t leading_number(std::string_view text);

}  // namespace sizediff
