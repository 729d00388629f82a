# yaml-language-server: $schema=../../../schemas/ecosystems.json
version: 1

ecosystems:
  - id: python
    manifests: [pyproject.toml, setup.cfg, setup.py, Pipfile, "*requirements*.txt"]
    settings:
      - uv.lock
      - uv.toml
      - poetry.lock
      - poetry.toml
      - Pipfile.lock
      - .python-version
      - requirements/*.txt
      - "*requirements*.in"
      - requirements/*.in
      - "*constraints*.txt"
    # In a working copy, the Python on PATH may load another worktree's copy of the project, or an old one.
    stage_only: true
    read: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" read'
    prepare: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" prepare'
    refresh: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" refresh'
    build: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" build'
    link: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" link'
    prove: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" prove'
    versions: |
      exec 2>/dev/null
      "$(uv python find --system || echo python3)" --version || true
      uv --version || true
    reports:
      paths:
        PYTHONPATH: ${pack.dir}/reporter
      files: [coverage.xml, coverage.lcov]
