# A job to extend; docs/ci.md shows how. On a branch it keeps a snapshot. On a merge request it
# compares with the target branch's snapshot, attaches the report, comments and gates.
.sizediff:
  variables:
    # The ELF file, archive or linker map.
    SIZEDIFF_BUILD: ""
    # These may stay empty.
    SIZEDIFF_MAP: ""
    SIZEDIFF_BUDGET: ""
    SIZEDIFF_MAX_GROWTH: ""
    SIZEDIFF_RULES: ""
    SIZEDIFF_OPTIONS: ""
    # The path or URL of a package. Where it is empty, sizediff is in the image.
    SIZEDIFF_PACKAGE: ""
    # What lets growth pass. An empty one lets nothing pass.
    SIZEDIFF_ACCEPT_LABEL: size-accepted
    SIZEDIFF_ACCEPT_TRAILER: Size-Accepted
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  artifacts:
    when: always
    paths: [sizediff-report/]
  script:
    - |
      set -eu
      work=$(mktemp -d)
      out=sizediff-report
      mkdir -p "$out"
      download() { curl --silent --show-error --retry 3 --max-time 300 --proto '=http,https' "$@"; }

      get_sizediff() {
        package=$SIZEDIFF_PACKAGE
        case $package in http://* | https://*)
          package=$work/package.tar.gz
          download --fail --location --output "$package" "$SIZEDIFF_PACKAGE"
        esac
        tar -xzf "$package" -C "$work" --strip-components=1
        PATH=$work/bin:$PATH
      }

      escaped() { printf %s "$1" | od -An -v -tx1 | tr -d '\n' | tr ' ' %; }

      # The answer may point to another host, to which curl would pass the token on.
      fetch_baseline() {
        header="JOB-TOKEN: ${CI_JOB_TOKEN:-}"
        [ -z "${GITLAB_TOKEN:-}" ] || header="PRIVATE-TOKEN: $GITLAB_TOKEN"
        branch=$CI_MERGE_REQUEST_TARGET_BRANCH_NAME
        url=$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/jobs/artifacts/$(escaped "$branch")
        answer=$(echo "$header" | download --header @- --output "$work/base.snapshot" \
          --write-out '%{http_code} %{redirect_url}' \
          "$url/raw/$out/base.snapshot?job=$(escaped "$CI_JOB_NAME")")
        case $answer in
          200*) ;;
          30*) download --fail --location --output "$work/base.snapshot" "${answer#* }" ;;
          404*)
            rm -f "$work/base.snapshot"
            echo "No baseline yet: no pipeline on $branch has kept a snapshot, so growth is not checked."
            ;;
          *) echo "Cannot fetch the baseline: status $answer" >&2 && exit 2 ;;
        esac
      }

      # The trailer of the latest commit that has one, or else the label.
      reason_to_accept() {
        if [ -n "$SIZEDIFF_ACCEPT_TRAILER" ]; then
          git log --format="%(trailers:key=$SIZEDIFF_ACCEPT_TRAILER,valueonly,unfold)" \
            "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}..HEAD" || true
        fi >"$work/reasons"
        case ",${CI_MERGE_REQUEST_LABELS:-}," in *",$SIZEDIFF_ACCEPT_LABEL,"*)
          [ -z "$SIZEDIFF_ACCEPT_LABEL" ] || echo "the label $SIZEDIFF_ACCEPT_LABEL" >>"$work/reasons"
        esac
        sed -n '/./{p;q;}' "$work/reasons"
      }

      [ -z "$SIZEDIFF_PACKAGE" ] || get_sizediff
      if [ -n "${CI_MERGE_REQUEST_IID:-}" ]; then
        fetch_baseline
      else
        # A snapshot takes its regions when it is made.
        regions=$(printf %s "$SIZEDIFF_OPTIONS" | grep -Eo -- '--region[ =]+[^ ]+' || true)
        # shellcheck disable=SC2086 # regions is a list of words.
        sizediff snapshot "$SIZEDIFF_BUILD" ${SIZEDIFF_MAP:+--map "$SIZEDIFF_MAP"} $regions \
          ${SIZEDIFF_RULES:+--rules "$SIZEDIFF_RULES"} -o "$out/base.snapshot"
      fi

      if [ -f "$work/base.snapshot" ]; then
        reason=$(reason_to_accept)
        set -- "$work/base.snapshot" "$SIZEDIFF_BUILD" ${SIZEDIFF_MAP:+--new-map "$SIZEDIFF_MAP"} \
          ${SIZEDIFF_MAX_GROWTH:+--max-growth "$SIZEDIFF_MAX_GROWTH"} ${reason:+"--accept=$reason"}
      else
        set -- show "$SIZEDIFF_BUILD" ${SIZEDIFF_MAP:+--map "$SIZEDIFF_MAP"}
      fi
      status=0
      # shellcheck disable=SC2086 # SIZEDIFF_OPTIONS is a list of words.
      (set -f && sizediff "$@" ${SIZEDIFF_BUDGET:+--budget "$SIZEDIFF_BUDGET"} \
        ${SIZEDIFF_RULES:+--rules "$SIZEDIFF_RULES"} $SIZEDIFF_OPTIONS \
        -o - -o "$out/report.json" -o "$out/report.html") || status=$?

      if [ "$status" -le 1 ] && [ -n "${CI_MERGE_REQUEST_IID:-}" ]; then
        sizediff comment "$out/report.json" "--key=$CI_JOB_NAME" \
          --report-url "$CI_JOB_URL/artifacts/file/$out/report.html" ||
          echo "The comment was not posted. The report is among this job's artifacts."
      fi
      rm -rf "$work"
      [ "$status" -eq 0 ] || exit "$status"
