# Include this in each repository's .gitlab-ci.yml. docs/ci.md lists the variables.
# The task's other repositories must allow this project's job token.
.deck:
  image: node:22
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - npm install --global "$DECK_PACKAGE"

deck:
  extends: .deck
  stage: test
  parallel: 2
  script:
    - deck ci --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"

deck-report:
  extends: .deck
  stage: .post
  when: always
  script:
    - deck ci --report --require-ready
