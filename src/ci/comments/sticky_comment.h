// The one comment that sizediff keeps on a pull request for each key.
#pragma once

#include <string>

#include "ci/comments/comment_body.h"
#include "ci/comments/provider.h"
#include "ci/comments/rest_client.h"

namespace sizediff {

class StickyComment {
 public:
  enum class Outcome : std::uint8_t { Created, Updated, UpToDate, NotCreated };

  StickyComment(RestClient& client, const Provider& provider, Destination destination,
                std::string_view key);

  // Updates the comment or, where there is none and `may_create`, creates it. Throws PostError.
  Outcome publish(const CommentBody& body, bool may_create);

 private:
  // The outcome holds only if the response is a success.
  struct Attempt {
    Outcome outcome;
    HttpResponse response = {.status = 200};
  };

  Attempt attempt(const std::string& text, bool may_create);
  // Deletes the later ones. Nothing where there is no comment.
  std::optional<Attempt> update_oldest(const std::string& text);
  // Their bodies by id, which grows with time.
  std::map<std::int64_t, std::string> find_own();
  bool is_own_author(const PostedComment& comment);
  [[noreturn]] void give_up(std::string_view action, const HttpResponse& response) const;

  RestClient& client_;
  const Provider& provider_;
  Destination destination_;
  std::string marker_;
  // The token's account, once asked for; empty where the service does not tell.
  std::optional<std::string> account_;
};

}  // namespace sizediff
