# A profile is a named set of values. It lies under every recorded choice, and over the catalog's defaults.
version: 1
profiles:
  standard:
    title: Standard
    summary: The catalog's defaults, unchanged.
    values: {}

  guided:
    title: Guided
    summary: For risky or unfamiliar work. Verifies to the top rung and checks in often.
    values:
      gate_level: behavior
      test_depth: related
      unit_tests: required
      strict_gates: true
      deploy_mode: ask
      plan_approval: always
      push_policy: ask
      requirement_link: required
      doc_sync: required
      question_budget: 6
      board_parallelism: 1

  autonomous:
    title: Autonomous
    summary: For routine work. Asks little, and hands over a draft.
    values:
      gate_level: deploy
      test_depth: smoke
      deploy_mode: fast
      plan_approval: threshold
      push_policy: draft
      doc_sync: ask
      question_budget: 1
      board_parallelism: 2

  hotfix:
    title: Hotfix
    summary: For an urgent repair. Keeps the approval and the link to the task, and drops what can follow later.
    values:
      gate_level: deploy
      test_depth: smoke
      unit_tests: "off"
      build_scope: affected
      deploy_mode: fast
      plan_approval: always
      push_policy: review
      requirement_link: required
      doc_sync: "off"
      question_budget: 2

  offline:
    title: Offline
    summary: For work with no target in reach. Stops at the build.
    values:
      gate_level: build
      test_depth: none
      strict_gates: false
      deploy_mode: none
      question_budget: 2
