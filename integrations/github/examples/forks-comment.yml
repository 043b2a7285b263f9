name: size comment
on:
  workflow_run: {workflows: [size], types: [completed]}
permissions: {actions: read, pull-requests: write}
jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/sizediff@main
