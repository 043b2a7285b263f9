#include "fake_service.h"

#include <fmt/format.h>

namespace sizediff::test {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kFirstId = 1000;

Reply message(int status, const std::string& text) {
  return {status, Json{{"message", text}}.dump()};
}

std::size_t number_or(const std::string& text, std::size_t otherwise) {
  return text.empty() ? otherwise : std::stoul(text);
}

}  // namespace

FakeService::FakeService(Kind kind)
    : account(kind == Kind::GitHub ? "github-actions[bot]" : "project_42_bot"),
      longest_body(kind == Kind::GitHub ? 65536 : 1000000),
      kind_(kind),
      server_([this](const Request& request) { return handle(request); }) {}

// Under a path, as on a server of one's own.
std::string FakeService::api_url() const {
  return server_.url() + (is_github() ? "/api/v3" : "/api/v4");
}

std::string FakeService::environment() const {
  const std::string variables =
      is_github() ? fmt::format(
                        "GITHUB_ACTIONS=true GITHUB_API_URL={} GITHUB_REPOSITORY=org/app "
                        "GITHUB_EVENT_PATH=event.json GITHUB_TOKEN={}",
                        api_url(), kToken)
                  : fmt::format(
                        "GITLAB_CI=true CI_API_V4_URL={} CI_PROJECT_ID=42 CI_MERGE_REQUEST_IID=7 "
                        "GITLAB_TOKEN={}",
                        api_url(), kToken);
  return fmt::format("env -i PATH=\"$PATH\" {} ", variables);
}

Reply FakeService::handle(const Request& request) {
  if (faults.empty() || faults.front().method != request.method) return route(request);
  const Fault fault = faults.front();
  faults.pop_front();
  if (fault.takes_effect) route(request);
  return fault.reply;
}

Reply FakeService::route(Request request) {
  const bool authorized = is_github()
                              ? request.headers["authorization"] == std::string("Bearer ") + kToken
                              : request.headers["private-token"] == kToken;
  const bool job_may = request.headers["job-token"] == kJobToken &&
                       request.path.find("/artifacts/") != std::string::npos;
  if (!authorized && !job_may)
    return message(401, is_github() ? "Bad credentials" : "401 Unauthorized");
  if (request.headers["user-agent"].empty()) return message(403, "A User-Agent is required");

  const std::string path = request.path.substr(std::string_view("/api/v3").size());
  for (const auto& [pattern, answer] : routes) {
    const bool is_start =
        pattern.ends_with('*') && path.starts_with(pattern.substr(0, pattern.size() - 1));
    if (is_start || path == pattern) return answer(request);
  }
  if (path == "/user") {
    if (account.ends_with("[bot]")) return message(403, "Resource not accessible by integration");
    return {200, Json{{is_github() ? "login" : "username", account}}.dump()};
  }
  const std::string all =
      is_github() ? "/repos/org/app/issues/7/comments" : "/projects/42/merge_requests/7/notes";
  const std::string one = is_github() ? "/repos/org/app/issues/comments/" : all + "/";
  if (path == all && request.method == "GET") return list(request);
  if (path == all && request.method == "POST") {
    if (rival) comments.push_back(*rival);
    rival.reset();
    return write(request, comments.size());
  }
  const std::size_t place =
      path.starts_with(one) ? std::stoul(path.substr(one.size())) - kFirstId : comments.size();
  if (place < comments.size() && !comments[place].body.empty()) {
    if (request.method == (is_github() ? "PATCH" : "PUT")) return write(request, place);
    if (request.method == "DELETE") {
      comments[place].body.clear();
      return {204};
    }
  }
  return message(404, "Not Found");
}

// GitHub lists the oldest first. GitLab lists the newest first, and takes out of a page the notes
// that the reader may not see, here those with no text.
Reply FakeService::list(Request request) const {
  const std::size_t size =
      std::min<std::size_t>(100, number_or(request.query["per_page"], is_github() ? 30 : 20));
  const std::size_t page = number_or(request.query["page"], 1);
  Json items = Json::array();
  for (std::size_t i = (page - 1) * size; i < std::min(page * size, comments.size()); ++i) {
    const std::size_t place = is_github() ? i : comments.size() - 1 - i;
    if (!comments[place].body.empty()) items.push_back(json_of(place));
  }
  Reply reply{200, items.dump()};
  const bool has_next = page * size < comments.size();
  const auto link = [&](std::size_t number, std::string_view relation) {
    return fmt::format("<{}{}?per_page={}&page={}>; rel=\"{}\"",
                       link_origin.empty() ? server_.url() : link_origin, request.path, size,
                       number, relation);
  };
  if (is_github() || !link_origin.empty()) {
    reply.headers["Link"] = link(1, "first") + (has_next ? ", " + link(page + 1, "next") : "");
  }
  if (!is_github()) reply.headers["X-Next-Page"] = has_next ? std::to_string(page + 1) : "";
  return reply;
}

Reply FakeService::write(const Request& request, std::size_t place) {
  if (read_only) {
    return is_github() ? message(403, "Resource not accessible by integration")
                       : Reply{403, R"({"error": "insufficient_scope"})"};
  }
  const Json sent = Json::parse(request.body, nullptr, false);
  if (!sent.contains("body")) return message(400, "Problems parsing JSON");
  const std::string body = sent["body"];
  if (body.size() > longest_body) {
    return is_github() ? Reply{422, R"json({"message": "Validation Failed", "errors":
                           [{"message": "Body is too long (maximum is 65536 characters)"}]})json"}
                       : Reply{400, R"({"message": {"note": ["is too long"]}})"};
  }
  const bool is_new = place == comments.size();
  if (is_new) comments.push_back({.author = account});
  comments[place].body = body;
  return {is_new ? 201 : 200, json_of(place).dump()};
}

Json FakeService::json_of(std::size_t place) const {
  const Comment& comment = comments[place];
  Json json = {{"id", kFirstId + place}, {"body", comment.body}};
  if (is_github()) {
    json["user"] = {{"login", comment.author},
                    {"type", comment.author.ends_with("[bot]") ? "Bot" : "User"}};
  } else {
    json["author"] = {{"username", comment.author}};
    json["system"] = comment.system;
  }
  return json;
}

}  // namespace sizediff::test
