#include "ci/comments/sticky_comment.h"

#include "base/prose.h"
#include "ci/comments/post_error.h"

namespace sizediff {
namespace {

// A server of one's own can have a lower limit than the hosted one.
bool says_too_long(const HttpResponse& response) {
  const bool invalid = response.status == 400 || response.status == 422;
  return response.status == 413 || (invalid && response.body.find("too long") != std::string::npos);
}

}  // namespace

StickyComment::StickyComment(RestClient& client, const Provider& provider, Destination destination,
                             std::string_view key)
    : client_(client),
      provider_(provider),
      destination_(std::move(destination)),
      marker_(comment_marker(key)) {}

// A POST that failed may have made the comment all the same, so each attempt starts by looking.
StickyComment::Outcome StickyComment::publish(const CommentBody& body, bool may_create) {
  std::string text = body.within(provider_.longest_body());
  for (int failures = 0;;) {
    const Attempt result = attempt(text, may_create);
    if (is_success(result.response)) return result.outcome;
    if (says_too_long(result.response)) {
      std::string shorter = body.within(text.size() * 2 / 3);
      if (shorter.size() >= text.size()) give_up("comment on", result.response);
      text = std::move(shorter);
    } else if (!is_unsettled(result.response) ||
               !client_.pause_after(result.response, failures++)) {
      give_up("comment on", result.response);
    }
  }
}

// Neither service can create a comment only if it is absent, so two jobs can each make one. Both
// then look again, and agree on which stays.
StickyComment::Attempt StickyComment::attempt(const std::string& text, bool may_create) {
  if (std::optional<Attempt> updated = update_oldest(text)) return std::move(*updated);
  if (!may_create) return {Outcome::NotCreated};
  HttpResponse response =
      client_.send_once("POST", provider_.comments_path(destination_), comment_json(text));
  if (!is_success(response)) return {Outcome::Created, std::move(response)};
  std::optional<Attempt> settled = update_oldest(text);
  return {Outcome::Created, std::move(settled ? settled->response : response)};
}

// A later one that the token may not delete gets the text too, so that none stays outdated.
std::optional<StickyComment::Attempt> StickyComment::update_oldest(const std::string& text) {
  std::optional<Attempt> result;
  for (const auto& [id, body] : find_own()) {
    const std::string path = provider_.comment_path(destination_, id);
    if (result && is_success(client_.send_until_settled("DELETE", path))) continue;
    if (body == text) {
      if (!result) result = {Outcome::UpToDate};
      continue;
    }
    HttpResponse response = client_.send_once(provider_.update_method(), path, comment_json(text));
    const bool deleted_since = response.status == 404;
    if (deleted_since) continue;
    result = {Outcome::Updated, std::move(response)};
    if (!is_success(result->response)) break;
  }
  return result;
}

// A quotation has something before the marker, and a whole copy has another author.
std::map<std::int64_t, std::string> StickyComment::find_own() {
  std::map<std::int64_t, std::string> own;
  const std::string path = provider_.comments_path(destination_) + "?per_page=100";
  const HttpResponse last = client_.get_pages(path, [&](const std::string& page) {
    const auto comments = parse_comments(page);
    if (!comments) {
      fail_post("{} did not answer with a list of comments. Is it the API's address?",
                client_.host());
    }
    for (const PostedComment& comment : *comments) {
      if (comment.body.starts_with(marker_) && is_own_author(comment))
        own[comment.id] = comment.body;
    }
  });
  if (!is_success(last)) give_up("read the comments of", last);
  return own;
}

// The token of a GitHub workflow or app may not ask who it is, and its comments are a bot's.
bool StickyComment::is_own_author(const PostedComment& comment) {
  if (comment.author.empty() || comment.author == "github-actions[bot]") return true;
  if (!account_) {
    const HttpResponse response = client_.send_until_settled("GET", "/user");
    if (is_unsettled(response)) give_up("tell who wrote the comments of", response);
    account_ = is_success(response) ? parse_account(response.body) : "";
  }
  return account_->empty() ? comment.author_type != "User" : comment.author == *account_;
}

void StickyComment::give_up(std::string_view action, const HttpResponse& response) const {
  std::string advice;
  if (response.status == 401) {
    advice =
        fmt::format(" The token is wrong or has expired. {}", provider_.advice_without_token());
  } else if (response.status == 403) {
    advice = fmt::format(" {}", provider_.advice_when_forbidden());
  } else if (response.status == 404) {
    advice = " Check the repository and the number, and that the token may see them.";
  }
  fail_post("cannot {} {} {} of {} at {}: {}.{}", action, provider_.request_noun(),
            destination_.request.number, printable(destination_.repository), client_.host(),
            client_.describe(response), advice);
}

}  // namespace sizediff
