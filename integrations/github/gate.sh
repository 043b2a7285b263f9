#!/usr/bin/env bash
# Fails the job if a budget is exceeded, or growth could not be checked. It comes last, so that the
# report is out by then.
# shellcheck source=integrations/github/runner.sh
source "$(dirname "$0")/runner.sh"

ways=${INPUT_ACCEPT_LABEL:+"the label '$INPUT_ACCEPT_LABEL'"}
ways+=${INPUT_ACCEPT_TRAILER:+"${ways:+ or }the commit trailer '$INPUT_ACCEPT_TRAILER: REASON'"}
if [[ $OVER_BUDGET == true ]]; then
  die "Over budget; the job summary says why.${ways:+ If growth is meant, add $ways.}"
fi
[[ -z $UNCHECKED ]] || die "$UNCHECKED${ways:+ If the target is new or renamed, add $ways.}"
