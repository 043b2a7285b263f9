#!/usr/bin/env bash
# Lints and type-checks the HTML report's script, and drives the page in headless Chromium and
# Firefox. Needs Node.js 20 and the built program. Installs the npm packages, and a missing browser.
#
#   SIZEDIFF   the program; build/sizediff by default
#   BROWSERS   `chromium firefox` by default
#   CHROMIUM   its program; `chromium` on the PATH by default
#   FIREFOX    its program; `firefox-esr` on the PATH by default
set -euo pipefail
cd "$(dirname "$0")/.."

for browser in ${BROWSERS:-chromium firefox}; do
  case $browser in
    chromium) package=chromium program=${CHROMIUM:-chromium} ;;
    firefox) package=firefox-esr program=${FIREFOX:-firefox-esr} ;;
    *) echo "BROWSERS may name chromium and firefox, but not $browser." >&2 && exit 2 ;;
  esac
  command -v "$program" >/dev/null || scripts/apt-install.sh "$package" fonts-dejavu-core
done
npm ci --prefix tests/page --no-audit --no-fund --ignore-scripts

PATH=$PWD/tests/page/node_modules/.bin:$PATH
scripts=(src/report/html/script/*.js tests/page/*.js)
prettier --print-width 100 --check "${scripts[@]}" src/report/html/style/*.css
eslint --config tests/page/eslint.config.js "${scripts[@]}"
tsc --project tests/page
node --test-reporter=spec tests/page/all_tests.js
