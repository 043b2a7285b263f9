#!/usr/bin/env bash
# Names the target, its folder, and the cache of sizediff itself.
# shellcheck source=integrations/github/runner.sh
source "$(dirname "$0")/runner.sh"

if [[ -z $INPUT_BUILD && $GITHUB_EVENT_NAME != workflow_run ]]; then
  die "The input 'build' is missing: give the path of an ELF file, an archive or a linker map."
fi

key=${INPUT_KEY:-$(basename "${INPUT_BUILD:-all}")}
name=${key//[^A-Za-z0-9._-]/_}
folder=$RUNNER_TEMP/sizediff-target-$name
rm -rf "$folder"
mkdir -p "$folder/report"

source_hash=$(
  cd "$GITHUB_ACTION_PATH"
  find CMakeLists.txt Makefile environment.yml cmake include rules scripts src -type f -print0 |
    LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum | cut -c1-16
)

set_output name "$name"
set_output folder "$folder"
set_output tool "$RUNNER_TEMP/sizediff-tool"
set_output cache-key "sizediff-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$source_hash"
