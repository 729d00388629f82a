toggles:
  # Adds the rung "contract", to find a broken schema before any test runs.
  - id: gate_level
    overrides: true
    values: [static, contract, build, deploy, behavior]
    askable_values: [static, build, deploy, behavior]
    impact:
      static: Each file parses. Nothing shows that it works.
      contract: Every field in use exists in the schema. No test runs.
      build: Each repository's unit tests run.
      deploy: The storefront also loads from a staged copy.
      behavior: Shoppers' journeys run through the whole shop.
