# yaml-language-server: $schema=../../../../schemas/workspace.json
# The facts of this workspace. Paths start at the workspace root.
# Indented comments are examples: remove their "# " to use them.
version: 1

# Each repository, or each package of a monorepo. "deck discover --write" adds what the manifests show.
#   path             its folder
#   impacts          what a change to it reaches; followed onwards, and gives the order
#   couples          what must be checked along with it, in no order
#   not_impacted_by  repositories that its manifests depend on, each with the reason why that needs no edge
#   downstream       true for a suite that only consumes; gates skip it unless they opt in, or a task changes it
#   base             the branch that its changes merge into; the default branch by default
#   prepare          a command that makes a clean checkout ready for its gates, after the install
#   unchecked        why a change to it may merge although no gate checks it
#   role             one line on what it is for
#   build_target     shown by "deck impact"
# A gate can read these and any other key as ${repo.KEY}.
repos:
  # schema: { path: schema, impacts: [orders] }
  # orders: { path: services/orders, role: Takes orders, impacts: [e2e] }
  # e2e: { path: e2e, downstream: true }

# Globs of branches that are never a task's.
long_lived:
  # - "release/*"

# Named parts of the registry, for "deck --scope NAME".
scopes:
  # checkout: { title: Checkout, repos: [schema, orders] }

# Packs outside a collection. deck:NAME ships with deck, as do its short engineering rules, deck:foundations.
packs:
  # - deck:foundations

# Globs of files whose changes never make a gate's result stale.
ignore:
  # - "**/*.log"

# The only hosts that a gate may use. Hosts that are one person's belong in machine.yaml.
targets:
  # - { host: staging.example.com, alias: staging, role: shared test host }
