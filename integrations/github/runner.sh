# shellcheck shell=bash
# Sourced by the action's steps: how a step talks to the runner and to GitHub.
set -euo pipefail
shopt -s inherit_errexit

set_output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }

# annotate notice|warning|error MESSAGE
annotate() { printf '::%s title=sizediff::%s\n' "$1" "${2//%/%25}"; }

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
