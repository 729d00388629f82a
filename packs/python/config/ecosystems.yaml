# yaml-language-server: $schema=../../../schemas/ecosystems.json
version: 1

ecosystems:
  - id: python
    manifests: [pyproject.toml, setup.cfg, setup.py, "*requirements*.txt"]
    settings:
      - uv.lock
      - uv.toml
      - poetry.lock
      - poetry.toml
      - .python-version
      - requirements/*.txt
      - "*requirements*.in"
      - requirements/*.in
      - "*constraints*.txt"
    read: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" read'
