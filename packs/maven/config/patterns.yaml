# yaml-language-server: $schema=../../../schemas/patterns.json
# In these expressions, \x27 is a single quote.
version: 1

kinds:
  - id: maven-generated
    kind: generated
    files: ["mvnw{,.cmd}", "**/.mvn/wrapper/**", "**/generated-sources/**"]
  - id: maven-fixtures
    kind: fixture
    files: ["**/src/{it,test/resources}/**"]
  - id: jvm-code
    kind: code
    files: ["*.{java,kt,groovy}", "!{package,module}-info.java"]

languages:
  - id: jvm
    files: ["*.{java,kt,kts,groovy}"]
    comments: ["//.*", '/\*[\s\S]*?\*/']
    strings: ['"""[\s\S]*?"""', '"(?:\\.|[^"\\\n])*"', '\x27(?:\\.|[^\x27\\\n])*\x27']
    attributes: ['^\s*(?:@[\w.]+\s*(?:\([^()]*\)\s*)?)+(?:\([^)]*)?$', '^\s*@[\w.]+\(.*\)\s*$']
    conditions: ['\bif\b|@(?:Disabled|Enabled)[A-Z]', '\bassum\w+\(\s*(?:[^\sft]|f[^a]|t[^r])']

tests:
  - id: jvm
    files: ["**/src/test/**/{Test*,*Test,*Tests,*TestCase,*IT,IT*,*ITCase}.{java,kt,groovy}"]
    also_in: ["**/src/*{test,Test}*/**/*.{java,kt,groovy}", "**/src/test/**/*.{java,kt,groovy}"]
    test: '@(?:[\w.]+\.)?(?:\w*Test|TestFactory|TestTemplate)\b|^[ \t]*public void test\w*\(\)'
    suite: '^[ \t]*(?:(?:public|private|protected|static|final|abstract|internal|inner|open) )*class \w+'
    name: '\b(?:void|fun|class|def) +(?:`([^`]+)`|(\w+))|> (\w+)\('

markers:
  - id: jvm-skips
    means: skip
    files: ["*.{java,kt,groovy}"]
    pattern:
      - '@(?:[\w.]+\.)?(?:Ignore|Disabled\w*|Enabled(?:On|If|For|In)\w*)\b'
      - '@Test\([^)]*\benabled\s*=\s*false'
      - '\b(?:assume(?:True|False|That|NotNull)|Assumptions\.abort|new SkipException)\('
  - id: jvm-assertions
    means: assertion
    files: ["*.{java,kt,groovy}"]
    pattern: '\b(?:assert\w*|verify\w*|fail|andExpect)\s*[({]'
  - id: jvm-idle-lines
    means: idle
    files: ["*.{java,kt,groovy}"]
    pattern: '^[ \t]*(?:System\.(?:out|err)\.|println\(|assertTrue\(true\))'
  - id: jvm-conditions
    means: condition
    files: ["*.{java,kt,groovy}"]
    pattern: '^[ \t]*if ?\('
  - id: jvm-handlers
    means: handler
    files: ["*.{java,kt,groovy}"]
    pattern: '\bcatch ?\([^)]*\b(?:AssertionError|Throwable)\b[^}]*'
    unless: '\b(?:throw|fail)\b'
  - id: jvm-exits
    means: exit
    files: ["*.{java,kt,groovy}"]
    pattern: '^[ \t]*(?:if ?\(.*\) ?)?(?:return|continue);?[ \t]*$'
  - id: jvm-suppressions
    means: suppression
    files: ["*.{java,kt,groovy}"]
    pattern: '@(?:file:)?Suppress(?:FB)?(?:Warnings)?\([^)]*|//\s*(?:NOPMD|CHECKSTYLE[:.]\s?OFF)'

settings:
  - id: maven-pom
    files: [pom.xml]
    named_by: [artifactId]
    only:
      - '\.plugin\.[\w-]*(?:surefire|failsafe|jacoco|checkstyle|pmd|spotbugs|spotless|enforcer)[\w-]*\.'
      - '\.properties\.[\w.-]*(?:skip|ignore|failOn|coverage|jacoco|checkstyle|surefire|test=|groups=)'
      - '\.build\.testSourceDirectory=|\.(?:testExclude|failOnWarning)='
    harmless:
      [
        '(?:version|groupId|\.id)=',
        '\.dependenc',
        '\.reporting\.',
        '(?:javadoc|deploy|gpg|install|source|site|release|publish)[\w.-]*skip',
      ]
    minimums: "(?:minimum|ratio|coverage)="
    lax:
      - '(?:skip[\w.]*|ignore)=(?:true|\$)'
      - '(?:failOn\w+|haltOnFailure|failIfNo\w+|failsOnError)=false'
      - '(?:excludes?|testExclude|excludedGroups|excludesFile|\.test|groups|testSourceDirectory|rerunFailingTestsCount)='
      - '\.phase=none'
    selects: '\.include='
    strict: ['\.goal=', '(?:failOn\w+|failsOnError)=true']
    others: note
  - id: maven-options
    files: ["**/.mvn/{maven,jvm}.config"]
    only: '=(?:-D\S*(?:skip|ignore|test=|groups=)|-fn|--fail-never|-pl|--projects)'
    lax: "."
  - id: jvm-suppression-files
    files: ["*suppressions*.xml", "{spotbugs,findbugs}*{exclude,filter}*.xml"]
    harmless: "xmlns|schemaLocation"
    lax: "."
  - id: jvm-rules
    files: ["checkstyle.xml", "pmd*.xml"]
    named_by: [name, ref]
    lax: ['\.exclude', 'severity\.value=(?:ignore|info|warning)', "Suppress"]
    strict: '\.(?:name|ref)='
    others: note
  - id: gradle
    files: ["*.gradle{,.kts}"]
    formats: { "*": lines }
    only: 'ignoreFailures\s*=\s*true|\btest\w*\.enabled\s*=\s*false|exclude(?:TestsMatching|Tags)|\bminimum\s*='
    minimums: "minimum"
    lax: "."

commands:
  - id: maven
    checks: '\b(?:mvnw?|gradlew?)\b'
    idle: '^\S*(?:mvnw?|gradlew?)\b.*\b(?:deploy|release:\w+|site|javadoc:\w+|dependency:\S+|publish\w*)\b[^|;&]*$'
    neutral:
      ['\s(?:-B|-V|-e|-ntp|--batch-mode|--no-transfer-progress|--show-version|--errors|clean)\b', '(?:\./)?\bmvnw?\b']
