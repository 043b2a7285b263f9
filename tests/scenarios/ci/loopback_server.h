// An HTTP server on 127.0.0.1, on a port of the system's choosing, that lives as long as a test.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace sizediff::test {

struct Request {
  std::string method;
  std::string path;
  // As sent, without decoding.
  std::map<std::string, std::string> query;
  // The names are in lower case.
  std::map<std::string, std::string> headers;
  std::string body;
};

struct Reply {
  // These two are no statuses: the server closes the connection, or leaves it open and silent.
  static constexpr int kDrop = -1;
  static constexpr int kHang = -2;

  int status = 200;
  std::string body;
  std::map<std::string, std::string> headers;
};

class LoopbackServer {
 public:
  // `handler` runs on the server's thread, for one request at a time.
  explicit LoopbackServer(std::function<Reply(Request)> handler);
  ~LoopbackServer();
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;

  const std::string& url() const { return url_; }
  std::vector<Request> requests() const;
  // How many requests had this method.
  int count(const std::string& method) const;

 private:
  void serve();

  std::function<Reply(Request)> handler_;
  int listener_;
  std::string url_;
  mutable std::mutex mutex_;
  std::vector<Request> requests_;
  std::thread thread_;
};

}  // namespace sizediff::test
