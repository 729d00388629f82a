version: 1

packs: [deck:foundations]

repos:
  schema:
    path: schema
    role: The shape of an order
    impacts: [orders, payments]
  catalog:
    path: catalog
    role: Products and prices
    impacts: [orders, search]
  orders:
    path: orders
    role: Turns a cart into an order
    impacts: [storefront]
  payments:
    path: payments
    role: Charges an order through the gateway
    impacts: [storefront]
    couples: [infra]
  search:
    path: search
    role: Finds products by name
  storefront:
    path: storefront
    role: Checkout and receipts
    impacts: [e2e]
  infra:
    path: infra
    role: Timeouts of the deployed services
  e2e:
    path: e2e
    role: Shoppers' journeys through the whole shop
    downstream: true
  money:
    path: money
    role: Formats prices, as the npm package @shop/money
    impacts: [invoices]
  invoices:
    path: invoices
    role: Writes invoices, with the published @shop/money

backlog:
  - { type: tasks, file: packs/board.yaml }
  - { file: packs/ROADMAP.md }

scopes:
  # It leaks: a change to any of these also reaches storefront and e2e.
  checkout:
    title: From cart to payment
    repos: [schema, orders, payments]
