# yaml-language-server: $schema=../../../schemas/ecosystems.json
version: 1

ecosystems:
  - id: maven
    manifests: [pom.xml]
    settings: [.mvn/*.config, .mvn/*.xml, .mvn/wrapper/maven-wrapper.properties]
    # In a working copy, Maven would use what the person has installed in their own repository.
    stage_only: true
    read: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" read'
    prepare: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" prepare'
    refresh: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" refresh'
    build: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" build'
    link: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" link'
    prove: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" prove'
    versions: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" versions'
    reports:
      files: ["**/target/surefire-reports/TEST-*.xml", "**/target/failsafe-reports/TEST-*.xml"]
