#!/usr/bin/env bash
# Fetches $FOLDER/baseline/base.snapshot from a run on the pull request's base branch: that of the
# base commit, or else the newest. To find none is no failure.
# shellcheck source=integrations/github/runner.sh
source "$(dirname "$0")/runner.sh"

readonly most_pages=10
branch=$(event .pull_request.base.ref)
commit=$(event .pull_request.base.sha)

# Prints "ID COMMIT", newest first, for the first page that has any. A fork's branch can have the
# base branch's name too.
snapshots_of_branch() {
  local page list=$FOLDER/artifacts.json
  for ((page = 1; page <= most_pages; ++page)); do
    api "actions/artifacts?name=$ARTIFACT&per_page=100&page=$page" --output "$list" ||
      die "Cannot list this repository's artifacts. The job needs the permission 'actions: read'."
    jq --exit-status --raw-output --arg branch "$branch" '
      .artifacts | sort_by(.created_at) | reverse | .[] | select(.expired | not)
      | select(.workflow_run | .head_branch == $branch and .head_repository_id == .repository_id)
      | "\(.id) \(.workflow_run.head_sha)"' "$list" && return
    (($(jq '.artifacts | length' "$list") == 100)) || return 0
  done
}

snapshots=$(snapshots_of_branch)
if [[ -z $snapshots ]]; then
  annotate notice "No baseline yet: no run on $branch has kept a snapshot, so growth is not checked."
  exit 0
fi
read -r id found < <(grep " $commit\$" <<<"$snapshots" || echo "$snapshots")
if [[ $found != "$commit" ]]; then
  annotate notice "The base commit ${commit:0:7} has no snapshot, so the baseline is ${found:0:7}."
fi

# The answer points to a file on another host, which is not to see the token.
zip=$FOLDER/baseline.zip
location=$(api "actions/artifacts/$id/zip" --output "$zip" --write-out '%{redirect_url}')
[[ -z $location ]] || download --location --output "$zip" "$location"
unzip -q -o "$zip" base.snapshot -d "$FOLDER/baseline"
