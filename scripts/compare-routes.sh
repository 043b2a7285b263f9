#!/usr/bin/env bash
# compare-routes.sh SIZEDIFF SIZEDIFF DEMO: the programs of the two dependency routes must give the
# same JSON, on the demo pair in the folder DEMO and on a large real program: one of themselves.
set -euo pipefail
by=operator,instantiation,role,content,symbol,object,section

same() {
  local first second
  first=$("$1" "${@:3}" --by "$by" --format json 2>/dev/null | cksum)
  second=$("$2" "${@:3}" --by "$by" --format json 2>/dev/null | cksum)
  [[ $first == "$second" ]] || {
    echo "compare-routes: the routes differ on: sizediff ${*:3}" >&2
    exit 1
  }
}

same "$1" "$2" "$3/op_selective.elf" "$3/dtype_selective.elf"
same "$1" "$2" show "$3/dtype_selective.elf" --measure file
same "$1" "$2" "$1" "$2"
echo "Both routes give the same JSON."
