#!/usr/bin/env bash
# Lints and type-checks the HTML report's script, and drives the page in headless Chromium.
# Needs Node.js 20 and the built program. Installs the npm packages, and Chromium where it is missing.
#
#   SIZEDIFF   the program; build/sizediff by default
#   CHROMIUM   the browser; `chromium` on the PATH by default
set -euo pipefail
cd "$(dirname "$0")/.."

command -v "${CHROMIUM:-chromium}" >/dev/null || scripts/apt-install.sh chromium fonts-dejavu-core
npm ci --prefix tests/page --no-audit --no-fund --ignore-scripts

PATH=$PWD/tests/page/node_modules/.bin:$PATH
scripts=(src/report/html/script/*.js tests/page/*.js)
prettier --print-width 100 --check "${scripts[@]}" src/report/html/style/*.css
eslint --config tests/page/eslint.config.js "${scripts[@]}"
tsc --project tests/page
node --test-reporter=spec tests/page/all_tests.js
