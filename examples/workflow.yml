# Compares a pull request's prompt with its base's. Save it as .github/workflows/prompt.yml, set the
# secret OPENAI_API_KEY and the variable PROMPTAB_GIT_URL, and edit the step "Compare the prompts".
name: prompt
on:
  pull_request:
    paths: [prompts/**, tickets.csv, outputs/*.labels.jsonl]
permissions:
  contents: read
  pull-requests: write
# A push waits for the one before it, and so finds the answers that it paid for.
concurrency: prompt-${{ github.event.number }}
env:
  OUT: outputs/pull-request
jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      # A fork or Dependabot gets no secret, and a token that cannot comment. Do not turn to
      # pull_request_target for that: it would run a stranger's files with your key.
      - name: Check for the key
        if: ${{ env.HAS_KEY != 'true' }}
        env:
          HAS_KEY: ${{ secrets.OPENAI_API_KEY != '' }}
        run: |
          echo "::error::The prompts were not compared: there is no OPENAI_API_KEY." \
            "A fork gets none, so review its change and push it to a branch of this repository."
          exit 1

      # This checks out the merge of the pull request, whose first parent is the base.
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
          persist-credentials: false

      - name: Install promptab
        env:
          PROMPTAB: ${{ vars.PROMPTAB_GIT_URL }} # git+https://…/promptab.git#COMMIT
        run: npm install -g --allow-git=all "$PROMPTAB"

      - name: Restore the answers of earlier pushes
        uses: actions/cache/restore@v6
        with:
          path: ${{ env.OUT }}
          key: promptab-${{ github.event.number }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: promptab-${{ github.event.number }}-

      - name: Use the committed labels, and no earlier report
        run: |
          mkdir -p "$OUT"
          rm -f "$OUT/ab_test_results.md" "$OUT/report.html" "$OUT/labels.jsonl"
          for labels in outputs/*.labels.jsonl; do
            if [ -f "$labels" ]; then (cat "$labels" && echo) >> "$OUT/labels.jsonl"; fi
          done

      - name: Compare the prompts
        id: compare
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          promptab --queries-file tickets.csv \
            --system-v1 'git:HEAD^1:prompts/current.md' --system-v2 prompts/current.md \
            --criterion "Which reply solves the customer's problem better?" \
            --budget 2 --require not-worse --out "$OUT"

      - name: Keep the answers, even of a run that failed
        if: ${{ always() && steps.compare.outcome != 'skipped' }}
        uses: actions/cache/save@v6
        with:
          path: ${{ env.OUT }}
          key: promptab-${{ github.event.number }}-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Upload the page
        id: page
        if: ${{ !cancelled() && steps.compare.outcome != 'skipped' }}
        uses: actions/upload-artifact@v7
        with:
          name: promptab-report-${{ github.run_attempt }}
          path: ${{ env.OUT }}/report.html
          if-no-files-found: ignore

      - name: Post the verdict, or update it
        if: ${{ !cancelled() && steps.compare.outcome != 'skipped' }}
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.number }}
          PAGE: ${{ steps.page.outputs.artifact-url }}
        run: |
          {
            echo '<!-- promptab -->'
            cat "$OUT/ab_test_results.md" || echo "promptab reached no verdict. Its log says why."
            if [ -n "$PAGE" ]; then printf '\n[The answers side by side](%s)\n' "$PAGE"; fi
          } > "$RUNNER_TEMP/comment.md"
          ours='.user.login == "github-actions[bot]" and (.body | startswith("<!-- promptab -->"))'
          id=$(gh api "$ISSUES/$NUMBER/comments" --paginate --jq ".[] | select($ours) | .id")
          if [ -n "$id" ]; then
            gh api "$ISSUES/comments/${id%%$'\n'*}" -X PATCH -F "body=@$RUNNER_TEMP/comment.md" --silent
          else
            gh api "$ISSUES/$NUMBER/comments" -X POST -F "body=@$RUNNER_TEMP/comment.md" --silent
          fi
