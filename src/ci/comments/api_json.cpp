#include "ci/comments/api_json.h"

#include <nlohmann/json.hpp>

namespace sizediff {
namespace {

using Json = nlohmann::json;
using Path = std::initializer_list<const char*>;

Json parse(const std::string& text) { return Json::parse(text, nullptr, false); }

const Json& value_at(const Json& json, Path path) {
  static const Json kNull;
  const Json* value = &json;
  for (const char* key : path) {
    const auto found = value->find(key);
    if (found == value->end()) return kNull;
    value = &*found;
  }
  return *value;
}

std::string text_at(const Json& json, Path path) {
  const Json& value = value_at(json, path);
  return value.is_string() ? value.get<std::string>() : "";
}

std::int64_t number_at(const Json& json, Path path) {
  const Json& value = value_at(json, path);
  return value.is_number_integer() ? value.get<std::int64_t>() : 0;
}

// GitHub has one of each pair of keys, and GitLab the other.
std::string account_name(const Json& account) {
  const std::string login = text_at(account, {"login"});
  return login.empty() ? text_at(account, {"username"}) : login;
}

const Json& author_of(const Json& comment) {
  return value_at(comment, {comment.contains("user") ? "user" : "author"});
}

// GitHub's errors are {"message": "...", "errors": [{"message": "..."}]}; GitLab's are
// {"message": "..."}, {"message": {"note": ["..."]}} or {"error": "..."}.
void add_messages(const Json& json, int depth, std::string& text) {
  if (json.is_string()) {
    text += (text.empty() ? "" : ": ") + json.get<std::string>();
  } else if (json.is_structured() && depth > 0) {
    if (json.contains("message")) return add_messages(json["message"], depth - 1, text);
    for (const Json& part : json) add_messages(part, depth - 1, text);
  }
}

}  // namespace

std::optional<std::vector<PostedComment>> parse_comments(const std::string& text) {
  const Json list = parse(text);
  if (!list.is_array()) return std::nullopt;
  std::vector<PostedComment> comments;
  for (const Json& comment : list) {
    if (value_at(comment, {"system"}) == true) continue;
    comments.push_back({number_at(comment, {"id"}), text_at(comment, {"body"}),
                        account_name(author_of(comment)), text_at(author_of(comment), {"type"})});
  }
  return comments;
}

std::vector<PullRequest> parse_pull_requests(const std::string& text) {
  std::vector<PullRequest> requests;
  for (const Json& request : parse(text)) {
    requests.push_back({number_at(request, {"number"}), text_at(request, {"head", "label"}),
                        text_at(request, {"head", "sha"})});
  }
  return requests;
}

std::string parse_account(const std::string& text) { return account_name(parse(text)); }

PullRequest parse_github_event(const std::string& text) {
  const Json event = parse(text);
  if (const std::int64_t number = number_at(event, {"pull_request", "number"})) return {number};
  if (value_at(event, {"issue"}).contains("pull_request")) {
    return {number_at(event, {"issue", "number"})};
  }
  const Json& run = value_at(event, {"workflow_run"});
  const std::string owner = text_at(run, {"head_repository", "owner", "login"});
  if (owner.empty() || text_at(run, {"event"}) == "push") return {number_at(event, {"number"})};
  return {0, owner + ":" + text_at(run, {"head_branch"}), text_at(run, {"head_sha"})};
}

std::string next_link(const std::string& links) {
  for (std::size_t open = links.find('<'); open != std::string::npos;) {
    const std::size_t close = links.find('>', open);
    if (close == std::string::npos) break;
    const std::size_t following = links.find('<', close);
    std::string parameters = links.substr(close, following - close);
    std::erase(parameters, '"');
    if (parameters.find("rel=next") != std::string::npos) {
      return links.substr(open + 1, close - open - 1);
    }
    open = following;
  }
  return "";
}

std::string error_message(const std::string& text) {
  const Json json = parse(text);
  if (!json.is_object()) return text.starts_with('<') ? "" : text.substr(0, text.find('\n'));
  std::string message;
  for (const char* key : {"message", "errors", "error", "error_description"}) {
    add_messages(value_at(json, {key}), 3, message);
  }
  return message;
}

std::string comment_json(const std::string& body) {
  return Json{{"body", body}}.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace sizediff
