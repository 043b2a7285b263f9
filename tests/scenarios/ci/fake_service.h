// GitHub's or GitLab's API for the comments of one pull request, on loopback, as their docs
// describe it.
#pragma once

#include <deque>
#include <nlohmann/json.hpp>

#include "loopback_server.h"

namespace sizediff::test {

class FakeService {
 public:
  enum class Kind { GitHub, GitLab };

  struct Comment {
    std::string body;
    std::string author = "someone";
    // A note of GitLab's own, about an event.
    bool system = false;
  };

  // The next request with this method gets this reply, perhaps after it has taken effect.
  struct Fault {
    std::string method;
    Reply reply;
    bool takes_effect = false;
  };

  static constexpr const char* kToken = "t0ken-that-is-secret";
  // GitLab's CI_JOB_TOKEN, which gets artifacts and nothing else.
  static constexpr const char* kJobToken = "t0ken-of-the-job";

  explicit FakeService(Kind kind);

  bool is_github() const { return kind_ == Kind::GitHub; }
  std::string api_url() const;
  // The start of a shell command that gives what follows only the environment that the service's
  // CI has for pull request 7.
  std::string environment() const;

  // A comment's id is its place here plus 1000. One that is deleted has no body.
  std::vector<Comment> comments;
  // Whose the token is.
  std::string account;
  bool read_only = false;
  std::size_t longest_body;
  // What links to further pages start with, if not the server's own address.
  std::string link_origin;
  std::deque<Fault> faults;
  // Another job's comment, which is made just before the next that is posted.
  std::optional<Comment> rival;
  // Further answers, by path under the API's URL. A path that ends in * stands for all that start
  // so.
  std::map<std::string, std::function<Reply(Request)>> routes;

  const LoopbackServer& server() const { return server_; }

 private:
  Reply handle(const Request& request);
  Reply route(Request request);
  Reply list(Request request) const;
  Reply write(const Request& request, std::size_t place);
  nlohmann::json json_of(std::size_t place) const;

  Kind kind_;
  LoopbackServer server_;
};

}  // namespace sizediff::test
