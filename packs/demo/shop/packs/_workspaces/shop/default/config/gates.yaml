gates:
  - id: order-contract
    title: Fields in use exist in the schema
    from_level: contract
    only_repos: [orders, payments, storefront]
    per_repo: node "${pack.dir}/scripts/order-contract.mjs"
