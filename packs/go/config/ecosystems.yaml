# yaml-language-server: $schema=../../../schemas/ecosystems.json
version: 1
ecosystems:
  - id: go
    manifests: [go.mod, go.work]
    settings: [go.sum, go.work.sum, vendor/modules.txt]
    from_source: true
    found_upward: [go.work]
    read: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" read'
    prepare: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" prepare'
    link: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" link'
    prove: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" prove'
    versions: go version
    reports:
      wrappers: ${pack.dir}/wrappers
      files: [coverage.out, cover.out, coverage.txt, c.out]
      output: [go]
