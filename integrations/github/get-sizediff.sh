#!/usr/bin/env bash
# Puts sizediff in $TOOL/bin and on the PATH: the one given, the cached one, or one built now.
# shellcheck source=integrations/github/runner.sh
source "$(dirname "$0")/runner.sh"

unpack() { tar -xzf "$1" -C "$TOOL" --strip-components=1; }

# The job's variables are for its own build, which is often for another processor. This one gets
# only those that say how to reach packages.
build_package() {
  local name kept=()
  for name in $(compgen -e); do
    case $name in
      HOME | PATH | TMPDIR | *_proxy | *_PROXY | SSL_CERT_* | *_CA_BUNDLE | CONDARC | MAMBARC | \
        MAMBA_ROOT_PREFIX | CONDA_PKGS_DIRS | CONDA_CHANNEL_ALIAS | CONDA_SSL_VERIFY)
        kept+=("$name=${!name}")
        ;;
    esac
  done
  env -i "${kept[@]}" make -C "$GITHUB_ACTION_PATH" package
}

[[ -z $INPUT_SIZEDIFF ]] || rm -rf "$TOOL"
mkdir -p "$TOOL/bin"
case $INPUT_SIZEDIFF in
  "")
    if [[ ! -x $TOOL/bin/sizediff ]]; then
      build_package
      unpack "$GITHUB_ACTION_PATH"/build/sizediff-*.tar.gz
    fi
    ;;
  http://* | https://*)
    download --location --output "$RUNNER_TEMP/sizediff.tar.gz" "$INPUT_SIZEDIFF"
    unpack "$RUNNER_TEMP/sizediff.tar.gz"
    ;;
  *.tar.gz) unpack "$INPUT_SIZEDIFF" ;;
  *)
    program=$(command -v "$INPUT_SIZEDIFF") || die "There is no program '$INPUT_SIZEDIFF'."
    ln -s "$(realpath "$program")" "$TOOL/bin/sizediff"
    ;;
esac

"$TOOL/bin/sizediff" --version
echo "$TOOL/bin" >>"$GITHUB_PATH"
