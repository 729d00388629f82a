gates:
  - id: stage
    title: Loads from a staged copy
    from_level: deploy
    per_repo: bash stage.sh
