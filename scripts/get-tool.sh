#!/usr/bin/env bash
# get-tool.sh PROGRAM PACKAGE...: prints the path of PROGRAM, which it installs from those packages
# of conda-forge into build/tools. Without conda it prints the one on the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$PWD/build/tools/$1

if [[ -x $prefix/bin/$1 ]]; then
  echo "$prefix/bin/$1"
elif conda=$(command -v micromamba || command -v mamba || command -v conda); then
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${@:2}" >&2
  echo "$prefix/bin/$1"
elif ! command -v "$1"; then
  echo "Install $1, or micromamba so that this script can." >&2
  exit 1
fi
