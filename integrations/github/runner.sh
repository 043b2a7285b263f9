# shellcheck shell=bash
# Sourced by the action's steps: how a step talks to the runner and to GitHub.
set -euo pipefail
shopt -s inherit_errexit

set_output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }

# annotate notice|warning|error MESSAGE
annotate() {
  local message=${2//%/%25}
  printf '::%s title=sizediff::%s\n' "$1" "${message//[$'\r\n']/ }"
}

die() {
  annotate error "$1" >&2
  exit 1
}

# event FILTER: what a jq filter finds in the event; nothing for null.
event() { jq -r "$1 // empty" "$GITHUB_EVENT_PATH"; }

download() { curl --fail --silent --show-error --retry 3 --max-time 300 --proto '=http,https' "$@"; }

# api PATH [CURL_OPTION...]: a GET under this repository. It follows no redirect, and the token
# stays off the command line.
api() {
  download --header @- "${@:2}" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$1" \
    <<<"Authorization: Bearer $GITHUB_TOKEN"
}

# The commit that is checked out; the run's own where the job has no checkout. In a container the
# files are another user's.
built_commit() {
  local place
  for place in . "$(dirname "$INPUT_BUILD")"; do
    git -c safe.directory='*' -C "$place" rev-parse --verify --quiet HEAD 2>/dev/null && return
  done
  echo "$GITHUB_SHA"
}

# The number of the pull request that is tested, by itself or in a merge queue; nothing for none.
request_number() {
  event '.pull_request.number // (.merge_group.head_ref // "" | capture("/pr-(?<n>[0-9]+)-[^/]*$").n)'
}
