# yaml-language-server: $schema=../../../schemas/detect.json
version: 1

# A project's wrapper brings its own Maven, and JAVA_HOME can name a Java that is not on PATH.
prerequisites:
  - { name: mvn, required: false }
