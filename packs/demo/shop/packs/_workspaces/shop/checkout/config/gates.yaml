# Loaded only under the scope: deck --scope checkout gate list
gates:
  - id: whole-cents
    title: Money is never a fraction
    from_level: static
    per_repo: "! grep -nE 'parseFloat|toFixed' index.mjs"
