#!/usr/bin/env bash
# Only the files in rules/ know a runtime or a C library. This fails where a string in src/ names
# one. Comments may, and so may the examples in the help and in messages about usage. So may the
# readers of models, whose formats are named for their runtimes.
set -euo pipefail
cd "$(dirname "$0")/.."

names='[Ee]xecu[Tt]orch|EXECUTORCH|\bET_[A-Z]+_|[Tt]orch|[Tt][Ff]_?[Ll](ite|ITE)|TensorFlow|Lite Micro'
names+='|ggml|[Oo]nnx|ONNX|xnn|XNN|CMSIS|\baten(::|\.)|printf|malloc|"(f?puts|assert|throw)"|NDEBUG'
names+='|__cxa_|_Unwind_|__gxx_|_personality|__cxxabiv1|nano\.specs|crt(0|1|i|n|begin|end)'
names+='|\blib(c|g|m|gcc|stdc\+\+|supc\+\+)(_nano)?(\.a|")'
examples='An example: |as in '"'"'|"symbol: malloc"|\{"printf", offer_'

found=$(git grep -nE '^[^/]*"' -- 'src/*.cpp' 'src/*.h' ':!src/cli' ':!src/read/model' | grep -vE "#include|$examples" |
  sed -nE 's/^([^:]*:[0-9]+:)[^"]*("([^"\\]|\\.)*"([^"/]*"([^"\\]|\\.)*")*).*/\1 \2/p' |
  grep -E "^[^ ]* .*($names)" || true)
if [[ -n $found ]]; then
  printf '%s\n' "$found" "These belong in a file in rules/: see docs/rules.md." >&2
  exit 1
fi
