# A job to extend; docs/ci.md shows how. On a branch it keeps a snapshot. On a merge request it
# compares with the snapshot of the commit that the change was built on, attaches the report,
# comments and gates.
#
#   SIZEDIFF_BUILD           the ELF file, archive or linker map; the rest may be left out
#   SIZEDIFF_MAP, SIZEDIFF_BUDGET, SIZEDIFF_MAX_GROWTH, SIZEDIFF_RULES
#                            as the options of those names
#   SIZEDIFF_OPTIONS         further options, split at spaces
#   SIZEDIFF_PACKAGE         the path or URL of a package, where sizediff is not in the image
#   SIZEDIFF_ACCEPT_LABEL, SIZEDIFF_ACCEPT_TRAILER
#                            what lets growth pass: size-accepted and Size-Accepted, or nothing if empty
#
# The job sets none of them, as its values would win over those at the top of your file.
.sizediff:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_REF_PROTECTED == "true"
    - if: $CI_COMMIT_BRANCH && $CI_PIPELINE_SOURCE == "web"
  artifacts:
    when: always
    paths: [sizediff-report/]
  script:
    - |
      set -eu
      die() { echo "sizediff: $*" >&2 && exit 2; }
      [ -n "${SIZEDIFF_BUILD:-}" ] || die "Set SIZEDIFF_BUILD to an ELF file, an archive or a linker map."
      label=${SIZEDIFF_ACCEPT_LABEL-size-accepted}
      trailer=${SIZEDIFF_ACCEPT_TRAILER-Size-Accepted}
      request=${CI_MERGE_REQUEST_IID:-}
      branch=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-${CI_COMMIT_BRANCH:-}}
      project=${CI_MERGE_REQUEST_PROJECT_ID:-$CI_PROJECT_ID}
      work=$(mktemp -d)
      # The artifacts of an earlier job may have brought the folder.
      out=sizediff-report
      rm -rf "$out"
      mkdir "$out"

      download() { curl --silent --show-error --retry 3 --max-time 300 --proto '=http,https' "$@"; }
      escaped() { printf %s "$1" | od -An -v -tx1 | tr -d '\n' | tr ' ' %; }
      job=$(escaped "$CI_JOB_NAME")

      get_sizediff() {
        package=$SIZEDIFF_PACKAGE
        case $package in http://* | https://*)
          package=$work/package.tar.gz
          download --fail --location --output "$package" "$SIZEDIFF_PACKAGE"
        esac
        tar -xzf "$package" -C "$work" --strip-components=1
        PATH=$work/bin:$PATH
      }

      # get PATH FILE: false for 404, which is also the answer to a token that may not look. The
      # answer may point to another host, to which curl would pass the token on.
      get() {
        header="JOB-TOKEN: ${CI_JOB_TOKEN:-}"
        [ -z "${GITLAB_TOKEN:-}" ] || header="PRIVATE-TOKEN: $GITLAB_TOKEN"
        answer=$(echo "$header" | download --header @- --output "$2" \
          --write-out '%{http_code} %{redirect_url}' "$CI_API_V4_URL/projects/$project/$1") || answer=none
        case $answer in 30*)
          answer=$(download --location --output "$2" --write-out '%{http_code}' "${answer#* }") || answer=none
        esac
        case $answer in 200*) return 0 ;; esac
        rm -f "$2"
        case $answer in 404*) return 1 ;; esac
        die "Cannot fetch the baseline: status ${answer%% *}. Check GITLAB_TOKEN."
      }

      # get_latest BRANCH NAME FILE: from this job in the branch's latest successful pipeline.
      get_latest() { get "jobs/artifacts/$(escaped "$1")/raw/$out/$2?job=$job" "$3"; }

      # A job's own token cannot list pipelines. So each snapshot comes with `baselines`, which has
      # a line "COMMIT JOB" for it and for those before it.
      keep_snapshot() {
        built=$(git rev-parse --verify --quiet HEAD 2>/dev/null) || built=$CI_COMMIT_SHA
        if [ "$built" != "$CI_COMMIT_SHA" ]; then
          echo "The checkout is not this pipeline's commit, so no snapshot is kept."
          return
        fi
        # A snapshot takes its regions when it is made.
        regions=$(printf %s "${SIZEDIFF_OPTIONS:-}" | grep -Eo -- '--region[ =]+[^ ]+' || true)
        # shellcheck disable=SC2086 # regions is a list of words.
        sizediff snapshot "$SIZEDIFF_BUILD" ${SIZEDIFF_MAP:+--map "$SIZEDIFF_MAP"} $regions \
          ${SIZEDIFF_RULES:+--rules "$SIZEDIFF_RULES"} -o "$out/base.snapshot"
        echo "$built $CI_JOB_ID" >"$out/baselines"
        if (get_latest "$branch" baselines "$work/earlier"); then
          head -n 1000 "$work/earlier" >>"$out/baselines"
        fi
      }

      # Sets `head`, the source branch's commit, and `base`, what the change was built on: the merge
      # base or, under merged results, the target or the car ahead in a train. The history of a
      # shallow clone is fetched beside it, without files.
      find_base() {
        head=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}
        base=${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}
        if [ "$head" != "$CI_COMMIT_SHA" ]; then
          git cat-file commit "$CI_COMMIT_SHA" | sed -n '1,/^$/s/^parent //p' >"$work/parents"
          base=$CI_MERGE_REQUEST_TARGET_BRANCH_SHA
          [ "$(sed -n 2p "$work/parents")" != "$head" ] || base=$(sed -n 1p "$work/parents")
        fi
        [ -n "$base" ] || die "GitLab names no base for this merge request. Has it no commits?"
        history=.
        if [ "$(git rev-parse --is-shallow-repository)" = true ] || ! git cat-file -e "$head"; then
          history=$work/history
          git init --quiet --bare "$history"
          git -C "$history" config include.path "$(git rev-parse --absolute-git-dir)/config"
          git -C "$history" fetch --quiet --no-tags --filter=tree:0 origin "$base" "$head" ||
            die "Cannot fetch the merge request's history."
        fi
      }

      # Lists the runs of this job on a commit. That takes GITLAB_TOKEN.
      get_runs() {
        [ -n "${GITLAB_TOKEN:-}" ] &&
          get "repository/commits/$1/statuses?name=$job&all=true&per_page=100" "$work/runs"
      }

      wait_for_base() {
        for _ in $(seq 40); do
          get_runs "$base" || return 0
          grep -Eq '"status": *"(created|waiting_for_resource|preparing|pending|running)"' "$work/runs" ||
            return 0
          echo "Waiting for the job on $base to keep its snapshot."
          sleep 15
        done
      }

      # A snapshot that no list names is of an unknown commit. It is an ancestor's all the same
      # where the branch has not moved on from the base.
      get_unlisted() {
        [ "$project" = "$CI_PROJECT_ID" ] && [ ! -f "$work/of-target" ] &&
          get_latest "$branch" base.snapshot "$work/unlisted" &&
          tip=$(git ls-remote origin "refs/heads/$branch" | cut -f1) && grep -qx "$tip" "$work/ancestors"
      }

      # Only first parents: the commits of a merged branch lack what the target had by then.
      fetch_baseline() {
        git -C "$history" rev-list --first-parent --max-count=200 "$base" >"$work/ancestors"
        : >"$work/known"
        if get_latest "$branch" baselines "$work/of-target"; then cat "$work/of-target" >>"$work/known"; fi
        if [ "$branch" != "$CI_DEFAULT_BRANCH" ] && get_latest "$CI_DEFAULT_BRANCH" baselines "$work/list"; then
          cat "$work/list" >>"$work/known"
        fi
        wait_for_base
        if [ ! -f "$work/runs" ] && get_unlisted; then
          mv "$work/unlisted" "$work/base.snapshot"
          return
        fi
        while read -r commit; do
          if get_runs "$commit"; then
            # shellcheck disable=SC2020 # Both end a line.
            sed 's/"author": *{[^}]*}//g' "$work/runs" | tr '{,' '\n\n' |
              sed -n "s/^ *\"id\": *\([0-9]*\).*/$commit \1/p" | sort -k2,2nr >>"$work/known"
          fi
          # shellcheck disable=SC2013 # They are numbers.
          for id in $(sed -n "s/^$commit \([0-9]*\)\$/\1/p" "$work/known"); do
            get "jobs/$id/artifacts/$out/base.snapshot" "$work/base.snapshot" || continue
            [ "$commit" = "$base" ] || echo "The base commit $base has no snapshot, so the baseline" \
              "is its ancestor $commit, and what changed between them counts too."
            return
          done
        done <"$work/ancestors"
      }

      has_job() { git grep -qE '^[^#]*SIZEDIFF_BUILD *: *"?[^" ]' "$1" -- '*.yml' '*.yaml'; }

      # That no snapshot is found proves nothing, as they expire. The base must also lack the job,
      # and either the API has said that it never ran, or this change adds it.
      is_first_run() {
        [ ! -s "$work/known" ] && [ ! -f "$work/unlisted" ] || return 1
        git cat-file -e "$base" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin "$base" || return 1
        ! has_job "$base" && { [ -f "$work/runs" ] || has_job "$CI_COMMIT_SHA"; }
      }

      # The trailer of the latest commit that has one, among the merge request's own; or the label.
      reason_to_accept() {
        if [ -n "$trailer" ]; then
          git -C "$history" log --no-mailmap --format="%(trailers:key=$trailer,valueonly,unfold)" "$base..$head"
        fi >"$work/reasons"
        case ",${CI_MERGE_REQUEST_LABELS:-}," in *",$label,"*)
          [ -z "$label" ] || echo "the label $label" >>"$work/reasons"
        esac
        sed -n '/./{p;q;}' "$work/reasons"
      }

      [ -z "${SIZEDIFF_PACKAGE:-}" ] || get_sizediff
      # A train's commit is the base of the car behind it, and may become the target's.
      if [ -z "$request" ] || [ "${CI_MERGE_REQUEST_EVENT_TYPE:-}" = merge_train ]; then keep_snapshot; fi
      unchecked=
      if [ -n "$request" ]; then
        find_base
        fetch_baseline
        reason=$(reason_to_accept)
        if [ -f "$work/base.snapshot" ]; then
          :
        elif [ -n "$reason" ]; then
          printf '%s\n' "There is no baseline, and growth is accepted: $reason"
        elif is_first_run; then
          echo "No baseline yet: this change brings sizediff in, so growth is not checked."
        else
          unchecked=true
        fi
      fi

      if [ -f "$work/base.snapshot" ]; then
        set -- "$work/base.snapshot" "$SIZEDIFF_BUILD" ${SIZEDIFF_MAP:+--new-map "$SIZEDIFF_MAP"} \
          ${SIZEDIFF_MAX_GROWTH:+--max-growth "$SIZEDIFF_MAX_GROWTH"} ${reason:+"--accept=$reason"}
      else
        set -- show "$SIZEDIFF_BUILD" ${SIZEDIFF_MAP:+--map "$SIZEDIFF_MAP"}
      fi
      status=0
      # shellcheck disable=SC2086 # SIZEDIFF_OPTIONS is a list of words.
      (set -f && sizediff "$@" ${SIZEDIFF_BUDGET:+--budget "$SIZEDIFF_BUDGET"} \
        ${SIZEDIFF_RULES:+--rules "$SIZEDIFF_RULES"} ${SIZEDIFF_OPTIONS:-} \
        -o - -o "$out/report.json" -o "$out/report.html") || status=$?

      if [ "$status" -le 1 ] && [ -n "$request" ]; then
        sizediff comment "$out/report.json" "--key=$CI_JOB_NAME" \
          --report-url "$CI_JOB_URL/artifacts/file/$out/report.html" ||
          echo "The comment was not posted. The report is among this job's artifacts."
      fi
      rm -rf "$work"
      [ "$status" -eq 0 ] || exit "$status"
      [ -z "$unchecked" ] || die "Growth cannot be checked: found no snapshot by the job '$CI_JOB_NAME'" \
        "of $base or an ancestor. To make one, run a pipeline on $branch, then rebase. If there is" \
        "one, set GITLAB_TOKEN to a token that may read it.${label:+ If the job is new or renamed, add the label $label.}"
