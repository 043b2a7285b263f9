name: size
on:
  push: {branches: [main, "release/**"]}
  pull_request: {types: [opened, synchronize, reopened, labeled, unlabeled]}
  merge_group:
  workflow_dispatch:
permissions: {contents: read, actions: read, pull-requests: write}
jobs:
  size:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: make LDFLAGS=-Wl,-Map=build/app.map
      - uses: OWNER/sizediff@main
        with: {build: build/app.elf, max-growth: 4KiB}
