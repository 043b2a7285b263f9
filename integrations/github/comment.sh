#!/usr/bin/env bash
# Writes the job summary and posts the comment. The reports may be a fork's, so nothing but their
# contents is taken from them.
# shellcheck source=integrations/github/runner.sh
source "$(dirname "$0")/runner.sh"

mapfile -d '' reports < <(find "$FOLDER/report" -type f -name report.json -print0 | LC_ALL=C sort -z)
if ((${#reports[@]} == 0)); then
  annotate notice "The run left no report to post."
  exit 0
fi
command=(sizediff comment "${reports[@]}" "--key=$KEY" ${REPORT_URL:+--report-url "$REPORT_URL"})

if [[ $INPUT_COMMENT != true ]]; then
  "${command[@]}" --dry-run >/dev/null
  exit 0
fi

# Where the gate follows, a comment that cannot be posted, as from a fork, does not decide the job.
status=0
"${command[@]}" || status=$?
if ((status == 3)) && [[ $GITHUB_EVENT_NAME != workflow_run ]]; then
  annotate warning "The comment was not posted; the log says why. The report is in the job summary."
  status=0
fi
exit "$status"
