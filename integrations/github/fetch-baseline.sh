#!/usr/bin/env bash
# Fetches $FOLDER/baseline/base.snapshot: that of the commit which the change was built on, or of
# its nearest ancestor that has one. Where there is none and this is no first run, the output
# `missing` says so. The history comes from the API, as a checkout is shallow.
# shellcheck source=integrations/github/runner.sh
source "$(dirname "$0")/runner.sh"

readonly most_pages=10 most_waits=40 seconds_to_wait=15
readonly snapshots=$FOLDER/snapshots.json answer=$FOLDER/answer.json
branch=$(event '.pull_request.base.ref // (.merge_group.base_ref | ltrimstr("refs/heads/"))')
built=$(built_commit)
# From OWNER/REPOSITORY/PATH@REF.
workflow=$(cut -d/ -f3- <<<"${GITHUB_WORKFLOW_REF:-}" | cut -d@ -f1)

escaped() { jq -rn --arg path "$1" '$path | split("/") | map(@uri) | join("/")'; }

# ask PATH PERMISSION JQ_ARGUMENT...
ask() {
  api "$1" --output "$answer" || die "Cannot read ${1%%\?*}. The job needs the permission '$2: read'."
  jq --raw-output "${@:3}" "$answer"
}

# Prints the checkout's first parent, if it is a merge of this commit.
merged_into() {
  local parents
  mapfile -t parents < <(git -c safe.directory='*' cat-file commit "$built" 2>/dev/null |
    sed -n '/^$/q; s/^parent //p')
  [[ -n $1 && ${parents[1]:-} == "$1" ]] && echo "${parents[0]}"
}

# The event's base.sha will not do: the merge commit can be on a later one, and the head on an
# earlier one.
base_commit() {
  local head
  head=$(event .pull_request.head.sha)
  if merged_into "$head"; then
    return
  elif [[ $built == "$head" ]]; then
    ask "compare/$(escaped "$branch")...$head?per_page=1" contents .merge_base_commit.sha
  elif [[ $built != "$GITHUB_SHA" || $GITHUB_EVENT_NAME == pull_request_target ]]; then
    die "The checkout, ${built:0:7}, is neither the change's head nor its merge commit, so its \
growth cannot be checked. Check out one of those."
  elif [[ -z $head ]]; then
    event .merge_group.base_sha
  else
    ask "git/commits/$built" contents '.parents[0].sha'
  fi
}

# A run that the base commit has started may yet keep its snapshot, as does that of the entry ahead
# in a merge queue.
is_being_measured() {
  api "actions/runs?head_sha=$base&per_page=100" --output "$answer" &&
    jq --exit-status --arg path "$workflow" 'any(.workflow_runs[]; .status != "completed"
      and (.path | split("@")[0]) == $path and (.event | startswith("pull_request") | not))' \
      "$answer" >/dev/null
}

# Stops at a page with the base commit's. A fork's run is listed too, under any name that it likes.
list_snapshots() {
  local page
  : >"$snapshots"
  for ((page = 1; page <= most_pages; ++page)); do
    ask "actions/artifacts?name=$ARTIFACT&per_page=100&page=$page" actions \
      '.artifacts[] | select(.workflow_run | .head_repository_id == .repository_id)' >>"$snapshots"
    [[ $(jq '.artifacts | length' "$answer") == 100 && -z $(first_snapshot <<<"$base") ]] || return 0
  done
}

# Prints "ID COMMIT" for the first commit of standard input that has a snapshot. Of several, that
# of the base branch wins, then the newest.
first_snapshot() {
  jq --raw-input --null-input --raw-output --slurpfile all "$snapshots" --arg branch "$branch" '
    first(inputs as $commit
      | $all | map(select(.workflow_run.head_sha == $commit and (.expired | not)))
      | max_by([.workflow_run.head_branch == $branch, .created_at]) // empty
      | "\(.id) \($commit)")'
}

# Only first parents: the commits of a merged branch lack what the base branch had by then.
nearest_snapshot() {
  local page commit=$base line
  for ((page = 1; page <= most_pages && ${#commit} > 0; ++page)); do
    # shellcheck disable=SC2016 # These are jq's variables.
    line=$(ask "commits?sha=$commit&per_page=100" contents --arg start "$commit" '
      (map({(.sha): (.parents[0].sha // "")}) | add) as $parent
      | $start | recurse($parent[.] // empty) | if . == "" then "root" else . end')
    first_snapshot <<<"$line" | grep . && return
    commit=${line##*$'\n'}
    commit=${commit#root}
  done
}

# get_workflow COMMIT FILE: prints the status.
get_workflow() {
  api "contents/$(escaped "$workflow")?ref=$1" --header 'Accept: application/vnd.github.raw+json' \
    --output "$2" --write-out '%{http_code}' 2>/dev/null || true
}

# That no snapshot is listed proves nothing, as they expire. The change must also be the one that
# brings sizediff into the workflow.
is_first_run() {
  [[ ! -s $snapshots && $(get_workflow "$GITHUB_SHA" "$FOLDER/new.yml") == 200 ]] || return 1
  case $(get_workflow "$base" "$FOLDER/old.yml") in
    404) ;;
    200) ! grep -qi 'uses:.*sizediff' "$FOLDER/old.yml" && ! cmp -s "$FOLDER"/{old,new}.yml ;;
    *) return 1 ;;
  esac
}

base=$(base_commit)
for ((waits = 0, is_running = 1; ; ++waits)); do
  list_snapshots
  found=$(first_snapshot <<<"$base")
  [[ -z $found && $is_running == 1 ]] || break
  # After the run has ended, or is given up on, there is one more look.
  if ((waits < most_waits)) && is_being_measured; then
    echo "Waiting for the run on ${base:0:7} to keep its snapshot."
    sleep "$seconds_to_wait"
  else
    is_running=0
  fi
done
[[ -n $found || ! -s $snapshots ]] || found=$(nearest_snapshot)

if [[ -z $found ]]; then
  if is_first_run; then
    annotate notice "No baseline yet: this change brings sizediff in, so growth is not checked."
  else
    set_output missing "Growth cannot be checked: neither ${base:0:7} of $branch nor an ancestor has \
the artifact $ARTIFACT. To make it, run this workflow on $branch, by a push or by hand. Then update \
the pull request."
  fi
  exit 0
fi
read -r id commit <<<"$found"
if [[ $commit != "$base" ]]; then
  annotate warning "The base commit ${base:0:7} has no snapshot, so the baseline is its ancestor \
${commit:0:7}, and what changed between them counts too. Run this workflow on each push to $branch."
fi

# The answer points to a file on another host, which is not to see the token.
zip=$FOLDER/baseline.zip
location=$(api "actions/artifacts/$id/zip" --output "$zip" --write-out '%{redirect_url}')
[[ -z $location ]] || download --location --output "$zip" "$location"
unzip -q -o "$zip" base.snapshot -d "$FOLDER/baseline"
