# yaml-language-server: $schema=../../../../../schemas/toggles.json
# Toggles: decisions that have several defensible answers. "deck toggle list" shows them all.
# Indented comments are examples: remove their "# " to use them.
#
#   id         its name in the whole workspace, in snake_case
#   group      quality, build, security, delivery, docs or agent
#   title      a label; "summary" and "rationale" say more
#   values     the answers that it allows
#   default    one of them, or ask while nobody has decided
#   type       enum, bool, int (with "min" and "max") or string
#   stage      when it is asked: plan, implement, verify or deliver
#   risk       high, medium or low; riskier questions come first
#   askable    false never makes it a question
#   impact     what follows from each value
#   question   how to put it to a person
#              "applies_to" (globs of files) and "depends_on" (other toggles) narrow when
#   overrides  true changes the given keys of an earlier toggle with this id
#
# The values of gate_level are the ladder, so overriding them adds a rung.
version: 1

toggles:
  # - id: migration_style
  #   group: delivery
  #   title: Migration style
  #   summary: Whether a schema change may stop the service.
  #   values: [online, downtime]
  #   default: ask
  #   stage: [plan]
  #   impact:
  #     online: Takes two releases, and nobody notices.
  #     downtime: Takes one release and a maintenance window.
  #   question:
  #     header: Migration
  #     text: May this migration stop the service?
  #     options:
  #       - { value: online, label: Keep it running }
  #       - { value: downtime, label: Use a window }

  # - id: gate_level
  #   overrides: true
  #   values: [static, contract, build, deploy, behavior]
  #   askable_values: [static, build, deploy, behavior]
