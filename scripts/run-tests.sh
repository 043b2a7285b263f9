#!/usr/bin/env bash
# run-tests.sh BUILD JOBS: runs the test programs in BUILD/tests, JOBS at a time, and says what was
# skipped. Each file of scenarios runs on its own, in an order that has no long one last. With
# SIZEDIFF_NO_SKIPS set, a skip is a failure of the whole run.
set -euo pipefail
cd "$(dirname "$0")/.."
logs=$1/test-logs
rm -rf "$logs"
mkdir -p "$logs"

list_runs() {
  local file folder
  for folder in $(find tests -name '*_test.cpp' | cut -d/ -f2 | sort -u | grep -vx scenarios); do
    echo "$1/tests/test_$folder" "$logs/$folder" '*'
  done
  for file in $(cd tests && find scenarios -name '*_test.cpp' | sort -r); do
    echo "$1/tests/test_scenarios" "$logs/$(tr / . <<<"${file%_test.cpp}")" "*/$file"
  done
}

status=0
# shellcheck disable=SC2016
list_runs "$1" | xargs -P "$2" -L 1 bash -c '
  if "$0" --source-file="$2" >"$1" 2>&1; then
    echo "ok      ${1##*/} ($SECONDS s)"
  else
    cat "$1"
    # A program that crashed has not counted.
    grep -q "^[0-9]* passed, [1-9][0-9]* failed, " "$1" || printf "\n0 passed, 1 failed, 0 skipped\n" >>"$1"
    echo "FAILED  ${1##*/}"
    exit 1
  fi' || status=1

if grep -ah '^skipped: ' "$logs"/* | sort -u && [[ -n ${SIZEDIFF_NO_SKIPS:-} ]]; then
  echo "SIZEDIFF_NO_SKIPS is set, and tests were skipped."
  status=1
fi
awk '/^[0-9]+ passed, [0-9]+ failed, [0-9]+ skipped$/ { passed += $1; failed += $3; skipped += $5 }
     END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }' "$logs"/*
exit $status
