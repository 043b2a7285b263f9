#!/usr/bin/env bash
# Writes the reports to $FOLDER/report, against the baseline if there is one. Of a branch's own
# code, also makes the snapshot that is the baseline of later changes.
# shellcheck source=integrations/github/runner.sh
source "$(dirname "$0")/runner.sh"

# The checkout is shallow, so the messages come from the API, which gives up to 250.
commit_messages() {
  local page list=$FOLDER/commits.json
  for page in 1 2 3; do
    api "pulls/$request/commits?per_page=100&page=$page" --output "$list" ||
      die "Cannot read the pull request's commits. The job needs 'pull-requests: read' or more."
    jq '.[].commit.message' "$list"
    (($(jq length "$list") == 100)) || return 0
  done
}

# A trailer is a line of a message's last paragraph. That of the latest commit wins over a label.
# A merge queue's event has no labels.
reason_to_accept() {
  [[ -n $request ]] || return 0
  event .pull_request >"$FOLDER/request.json"
  [[ -s $FOLDER/request.json ]] || api "pulls/$request" --output "$FOLDER/request.json" ||
    die "Cannot read the pull request's labels. The job needs 'pull-requests: read' or more."
  if [[ -n $INPUT_ACCEPT_TRAILER ]]; then commit_messages; fi >"$FOLDER/messages.json"
  jq --raw-output --slurp --slurpfile request "$FOLDER/request.json" \
    --arg name "$INPUT_ACCEPT_LABEL" --arg trailer "$INPUT_ACCEPT_TRAILER:" '
    [($request[0].labels[]?.name | select(. == $name) | "the label \(.)"),
     (.[] | gsub("\r"; "") | sub("\\s+$"; "") | split("\n\n")[1:] | last // "" | split("\n")[]
      | select(ascii_downcase | startswith($trailer | ascii_downcase))
      | .[$trailer | length:] | sub("^\\s+"; "") | select(. != ""))] | last // empty' \
    "$FOLDER/messages.json"
}

# An artifact is filed under the run's branch and commit, whatever the job checked out. On other
# events than these, a job can also have fetched a build of somebody else's code.
is_own_code() {
  [[ $GITHUB_EVENT_NAME =~ ^(push|merge_group|schedule|workflow_dispatch|release)$ &&
    $(built_commit) == "$GITHUB_SHA" ]]
}

request=$(request_number)
baseline=$FOLDER/baseline/base.snapshot
rules=(${INPUT_RULES:+--rules "$INPUT_RULES"})
read -r -d '' -a options <<<"$INPUT_OPTIONS" || true
# A snapshot takes its regions when it is made.
regions=()
for ((i = 0; i < ${#options[@]}; ++i)); do
  case ${options[i]} in
    --region) regions+=("${options[@]:i:2}") ;;
    --region=*) regions+=("${options[i]}") ;;
  esac
done
options+=("${rules[@]}" ${INPUT_BUDGET:+--budget "$INPUT_BUDGET"})
options+=(-o - -o "$FOLDER/report/report.json" -o "$FOLDER/report/report.html")

if [[ -f $baseline ]]; then
  command=("$baseline" "$INPUT_BUILD" ${INPUT_MAP:+--new-map "$INPUT_MAP"})
  if [[ -n $INPUT_BUDGET$INPUT_MAX_GROWTH ]]; then
    reason=$(reason_to_accept)
    command+=(${INPUT_MAX_GROWTH:+--max-growth "$INPUT_MAX_GROWTH"} ${reason:+"--accept=$reason"})
  fi
else
  command=(show "$INPUT_BUILD" ${INPUT_MAP:+--map "$INPUT_MAP"})
  # Growth that is accepted needs no measuring.
  if [[ -n $MISSING_BASELINE ]]; then
    reason=$(reason_to_accept)
    [[ -z $reason ]] || annotate notice "There is no baseline, and growth is accepted: $reason"
    [[ -n $reason ]] || set_output unchecked "$MISSING_BASELINE"
  fi
fi

status=0
sizediff "${command[@]}" "${options[@]}" || status=$?
((status <= 1)) || exit "$status"
set_output over-budget "$( ((status == 1)) && echo true || echo false)"

if is_own_code; then
  sizediff snapshot "$INPUT_BUILD" ${INPUT_MAP:+--map "$INPUT_MAP"} "${rules[@]}" \
    "${regions[@]}" -o "$FOLDER/base.snapshot"
  set_output snapshot "$FOLDER/base.snapshot"
elif [[ -z $request ]]; then
  annotate warning "This is neither a pull request nor a branch's own commit, so growth is not \
checked and no snapshot is kept."
fi
