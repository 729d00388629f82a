gates:
  - id: journeys
    title: Shoppers' journeys
    from_level: behavior
    include_downstream: true
    per_repo: node --test-reporter=spec journeys.mjs

  - id: every-product
    title: Every product can be bought
    from_level: behavior
    include_downstream: true
    per_repo: node --test-reporter=spec every-product.mjs
    when: { test_depth: full }
