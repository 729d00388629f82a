# Save as .github/workflows/deck.yml in each repository. docs/ci.md lists the variables and secrets.
name: deck

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, closed]

permissions:
  actions: read
  contents: read
  checks: read
  statuses: write
  pull-requests: write

concurrency:
  group: deck-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  DECK_PACKAGE: ${{ vars.DECK_PACKAGE }}
  DECK_SERVER: ${{ vars.DECK_SERVER }}
  DECK_COLLECTION_URL: ${{ vars.DECK_COLLECTION_URL }}
  DECK_TOKEN: ${{ secrets.DECK_TOKEN }}
  # The job's own token reaches this repository alone. A fine-grained token cannot read checks.
  DECK_TOKEN_GITHUB: ${{ secrets.DECK_TOKEN_GITHUB || github.token }}

jobs:
  # Not "deck": a branch rule would take a job of that name for the status that it requires.
  deck-gates:
    name: deck (gates)
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm install --global "$DECK_PACKAGE"
      # Install the toolchains here, such as pnpm or Go. deck installs the dependencies.
      - run: deck ci --wait 10
