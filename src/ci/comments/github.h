#pragma once

#include "ci/comments/provider.h"
#include "ci/comments/rest_client.h"

namespace sizediff {

// The number of the open pull request that has the head of `to.request`, or 0. GitHub gives a
// workflow_run event no number for a fork, and one taken from the fork's artifact could be any.
std::int64_t find_pull_request(RestClient& client, const Destination& to);

}  // namespace sizediff
