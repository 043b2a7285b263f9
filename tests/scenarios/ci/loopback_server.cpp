#include "loopback_server.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <sstream>

namespace sizediff::test {
namespace {

bool receive_more(int connection, std::string& text) {
  std::array<char, 1 << 16> buffer{};
  const ssize_t count = recv(connection, buffer.data(), buffer.size(), 0);
  if (count > 0) text.append(buffer.data(), count);
  return count > 0;
}

Request parse_head(const std::string& head) {
  Request request;
  std::istringstream lines(head);
  std::string target;
  lines >> request.method >> target;
  request.path = target.substr(0, target.find('?'));
  std::istringstream query(target.substr(std::min(request.path.size() + 1, target.size())));
  for (std::string name; std::getline(query, name, '=');)
    std::getline(query, request.query[name], '&');

  std::string name;
  std::getline(lines, name);
  while (std::getline(lines >> std::ws, name, ':')) {
    for (char& c : name) c = static_cast<char>(std::tolower(c));
    std::getline(lines >> std::ws, request.headers[name], '\r');
  }
  return request;
}

std::optional<Request> receive(int connection) {
  std::string text;
  while (text.find("\r\n\r\n") == std::string::npos) {
    if (!receive_more(connection, text)) return {};
  }
  const std::size_t end = text.find("\r\n\r\n");
  Request request = parse_head(text.substr(0, end));
  request.body = text.substr(end + 4);
  const auto length = request.headers.find("content-length");
  while (length != request.headers.end() && request.body.size() < std::stoul(length->second)) {
    if (!receive_more(connection, request.body)) return {};
  }
  return request;
}

void answer(int connection, const Reply& reply) {
  std::string text = fmt::format("HTTP/1.1 {} \r\nConnection: close\r\nContent-Length: {}\r\n",
                                 reply.status, reply.body.size());
  for (const auto& [name, value] : reply.headers) text += fmt::format("{}: {}\r\n", name, value);
  text += "\r\n" + reply.body;
  send(connection, text.data(), text.size(), MSG_NOSIGNAL);
}

}  // namespace

LoopbackServer::LoopbackServer(std::function<Reply(Request)> handler)
    : handler_(std::move(handler)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, 16) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::runtime_error("cannot listen on loopback");
  }
  url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
  thread_ = std::thread([this] { serve(); });
}

LoopbackServer::~LoopbackServer() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

std::vector<Request> LoopbackServer::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

int LoopbackServer::count(const std::string& method) const {
  int count = 0;
  for (const Request& request : requests()) count += request.method == method ? 1 : 0;
  return count;
}

void LoopbackServer::serve() {
  std::vector<int> hanging;
  for (int connection = 0;
       (connection = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    Reply reply{Reply::kDrop};
    if (const std::optional<Request> request = receive(connection)) {
      const std::lock_guard lock(mutex_);
      requests_.push_back(*request);
      reply = handler_(*request);
    }
    if (reply.status > 0) answer(connection, reply);
    if (reply.status == Reply::kHang) {
      hanging.push_back(connection);
    } else {
      close(connection);
    }
  }
  for (const int connection : hanging) close(connection);
}

}  // namespace sizediff::test
