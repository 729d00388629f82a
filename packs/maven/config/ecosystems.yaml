# yaml-language-server: $schema=../../../schemas/ecosystems.json
version: 1

ecosystems:
  - id: maven
    manifests: [pom.xml]
    settings: [.mvn/*.config, .mvn/*.xml, .mvn/wrapper/maven-wrapper.properties]
    read: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" read'
