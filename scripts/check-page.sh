#!/usr/bin/env bash
# Lints and type-checks the HTML report's script, and drives the page in headless Chromium.
# Needs Node.js 20 and the built program. Installs the npm packages, and Chromium where it is missing.
#
#   SIZEDIFF   the program; build/sizediff by default
#   CHROMIUM   the browser; `chromium` on the PATH by default
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v "${CHROMIUM:-chromium}" >/dev/null; then
  if ! command -v apt-get >/dev/null; then
    echo "check-page: install Chromium, or name a Chrome or Chromium program in \$CHROMIUM." >&2
    exit 2
  fi
  echo "check-page: installing chromium with apt."
  as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
fi
npm ci --prefix tests/page --no-audit --no-fund --ignore-scripts

PATH=$PWD/tests/page/node_modules/.bin:$PATH
scripts=(src/report/html/script/*.js tests/page/*.js)
prettier --print-width 100 --check "${scripts[@]}" src/report/html/style/*.css
eslint --config tests/page/eslint.config.js "${scripts[@]}"
tsc --project tests/page
node --test-reporter=spec tests/page/all_tests.js
