#!/usr/bin/env bash
# Writes the reports to $FOLDER/report, against the baseline if there is one. Outside a pull
# request, also makes the snapshot that is the baseline of later ones.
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
reason_to_accept() {
  if [[ -n $INPUT_ACCEPT_TRAILER ]]; then commit_messages; fi >"$FOLDER/messages.json"
  jq --raw-output --slurp --slurpfile event "$GITHUB_EVENT_PATH" \
    --arg name "$INPUT_ACCEPT_LABEL" --arg trailer "$INPUT_ACCEPT_TRAILER:" '
    [($event[0].pull_request.labels[]?.name | select(. == $name) | "the label \(.)"),
     (.[] | gsub("\r"; "") | sub("\\s+$"; "") | split("\n\n")[1:] | last // "" | split("\n")[]
      | select(ascii_downcase | startswith($trailer | ascii_downcase))
      | .[$trailer | length:] | sub("^\\s+"; "") | select(. != ""))] | last // empty' \
    "$FOLDER/messages.json"
}

request=$(event .pull_request.number)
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
fi

status=0
sizediff "${command[@]}" "${options[@]}" || status=$?
((status <= 1)) || exit "$status"
set_output over-budget "$( ((status == 1)) && echo true || echo false)"

if [[ -z $request ]]; then
  sizediff snapshot "$INPUT_BUILD" ${INPUT_MAP:+--map "$INPUT_MAP"} "${rules[@]}" \
    "${regions[@]}" -o "$FOLDER/base.snapshot"
  set_output snapshot "$FOLDER/base.snapshot"
fi
