# yaml-language-server: $schema=../../../schemas/ecosystems.json
version: 1
ecosystems:
  - id: cargo
    manifests: [Cargo.toml]
    settings: [Cargo.lock, .cargo/config, .cargo/config.toml, rust-toolchain, rust-toolchain.toml]
    # Not the programs beside these folders, since one may outlive its source.
    keep: ["**/target/**/deps/", "**/target/**/build/", "**/target/**/incremental/", "**/target/**/.fingerprint/"]
    from_source: true
    read: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" read'
    prepare: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" prepare'
    refresh: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" prepare'
    link: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" link'
    prove: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" prove'
    versions: cargo --version && rustc --version
    reports:
      files: [lcov.info, cobertura.xml]
      output: [cargo]
