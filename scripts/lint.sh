#!/usr/bin/env bash
# lint.sh BUILD JOBS [FILE...]: checks the C++ sources with clang-format and clang-tidy. Without
# FILE it checks them all, and the Python and shell scripts too. BUILD is a configured build folder.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1
jobs=$2
shift 2
files=("$@")
if (($# == 0)); then
  mapfile -t files < <(git ls-files '*.cpp' '*.h')
  scripts/check-knowledge.sh
  scripts/check-layers.sh
  mapfile -t python < <(git ls-files '*.py')
  black --quiet --check --diff --line-length 110 "${python[@]}"
  flake8 --max-line-length 110 --extend-ignore E203 "${python[@]}"
  mypy --strict --cache-dir "$build/mypy" bench
  shellcheck --severity=warning --external-sources .ci/run scripts/*.sh recipe/*.sh \
    fuzz/run fuzz/make-seeds fuzz/make-other-seeds
fi

clang-format --dry-run --Werror "${files[@]}"

generated=$(realpath "$build")/lint
make -s -C fixtures OBJECTS="$generated" "$generated"/selected_{operators,dtypes}.h

# The build's own commands name a header that only its compiler can read precompiled. One set of
# flags also covers the sources that the build leaves out, such as the fuzz targets.
flags=(-std=c++20 -fdeclspec -Isrc -Iinclude -Itests -Ifixtures "-I$generated" -DSOURCE_FOLDER='""' -DBUILD_FOLDER='""'
  -DSIZEDIFF_VERSION='""' -DDOCTEST_COUNTER=__COUNTER__ -DTABLE_SIZE=1 -DNAME='""' -DKERNEL=flip_out)
while read -r folder; do
  [[ $folder == /usr/include* ]] || flags+=(-isystem "$folder")
done < <(sed -n 's/^[a-z0-9]*_INCLUDE:PATH=//p' "$build/CMakeCache.txt" | sort -u)

# From version 22 it leaves system headers alone, and takes a quarter of the time.
clang_tidy=$(scripts/get-tool.sh clang-tidy clang-tools=22 clang-22)

# Of the whole tree, the files that the build compiles as one are checked as one, in an eighth of the
# time. Named files are checked alone, which also finds a missing #include.
list_units() {
  local groups=()
  (($# > 0)) || mapfile -t groups < <(jq --raw-output '.[].file | select(contains("/Unity/"))' "$build/compile_commands.json")
  printf '%s\n' "${groups[@]}" "${files[@]}" | grep -E '\.(cpp|cxx)$' |
    grep -vxFf <(sed -n "s|^#include \"$PWD/\(.*\)\"|\1|p" "${groups[@]}" </dev/null)
}
list_units "$@" | xargs -d '\n' -P "$jobs" -I FILE "$clang_tidy" --quiet --config-file=.clang-tidy FILE -- "${flags[@]}" \
  2> >(grep -v 'warnings\? generated' >&2)
echo "The sources pass clang-format and clang-tidy."
