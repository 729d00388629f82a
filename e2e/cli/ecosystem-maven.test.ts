// @module-tag slow
import { existsSync, mkdtempSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ChainShop, programPath, under } from '../support/chain-shop';

/** Debian's packages of Maven's plugins and of JUnit stand in for the public repository. */
const DEBIAN = '/usr/share/maven-repo';
const PLUGINS = { resources: '3.3.0', compiler: '3.10.1', surefire: '2.22.3', jar: '3.3.0', install: '3.1.0' };
const hasPlugins = Object.entries(PLUGINS).every(([name, version]) =>
  existsSync(`${DEBIAN}/org/apache/maven/plugins/maven-${name}-plugin/${version}`),
);

const each = (tag, items) => items.map((item) => `<${tag}>${item}</${tag}>`).join('');
const id = (name, version) =>
  `<groupId>shop</groupId><artifactId>${name}</artifactId>${version ? `<version>${version}</version>` : ''}`;
const needs = (...list) => `<dependencies>${each('dependency', list)}</dependencies>`;
const pom = (...parts) => ({
  'pom.xml': `<project><modelVersion>4.0.0</modelVersion>${parts.join('')}</project>\n`,
  '.gitignore': 'target/\n',
});
const BUILD = `<build><pluginManagement><plugins>${each(
  'plugin',
  Object.entries(PLUGINS).map(
    ([name, version]) => `<artifactId>maven-${name}-plugin</artifactId><version>${version}</version>`,
  ),
)}</plugins></pluginManagement></build>`;
const properties = (release) =>
  `<properties><maven.compiler.source>${release}</maven.compiler.source><maven.compiler.target>${release}</maven.compiler.target></properties>`;
const JUNIT = '<groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope>';
const jar = (name, version, ...list) => pom(id(name, version), properties(11), needs(...list), BUILD);
const source = (name, body) => ({
  [`src/main/java/shop/${name}.java`]: `package shop;\npublic class ${name} { ${body} }\n`,
});
const check = (condition) => ({
  'src/test/java/shop/ShopTest.java': `package shop;\npublic class ShopTest { @org.junit.Test public void holds() { org.junit.Assert.assertTrue(${condition}); } }\n`,
});

const lib = (method, result = 3) => source('Lib', `public int ${method}() { return ${result}; }`);
const web = (method) => source('Web', `public static int total() { return Api.lib().${method}(); }`);
const API_SOURCE = source('Api', 'public static Lib lib() { return new Lib(); }');
const LIB = { ...jar('lib', '1.0'), ...lib('total') };
const API = { ...jar('api', '1.0', id('lib', '1.0')), ...API_SOURCE };
const WEB = { ...jar('web', '1.0', id('api', '1.0')), ...web('total') };

/** `released` are installed in a folder that stands in for the team's server. */
async function mavenShop(repos, released, command = 'mvn -B test') {
  const box = new ChainShop();
  onTestFinished(() => box.remove());
  const server = box.path('../server');
  const repositories = (tag) => each(tag, [`<id>team</id><url>file://${server}</url>`]);
  box.write({
    '../home/.m2/settings.xml': `<settings>
      <mirrors><mirror><id>debian</id><mirrorOf>*,!team</mirrorOf><url>file://${DEBIAN}</url></mirror></mirrors>
      <profiles><profile><id>team</id><repositories>${repositories('repository')}</repositories></profile></profiles>
      <activeProfiles><activeProfile>team</activeProfile></activeProfiles></settings>`,
  });
  // Java takes its home from the system, and not from HOME. The other two make it start sooner.
  box.vars.MAVEN_OPTS = `-Duser.home=${box.home} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC`;
  const dir = mkdtempSync(box.path('../release-'));
  const modules = each('module', [...released.keys()]);
  box.write(under(dir, pom(id('all', '1'), `<packaging>pom</packaging><modules>${modules}</modules>`, BUILD)));
  for (const [index, files] of released.entries()) box.write(under(`${dir}/${index}`, files));
  if (released.length > 0) {
    box.tool(dir, 'mvn', '-B', 'install');
    // The person keeps what they have installed, and it must not count as published.
    box.tool('.', 'bash', '-c', 'mkdir "$0" && cp -r ~/.m2/repository/shop "$0"', server);
  }
  await box.open(repos, command);
  return box;
}

const blocked = (why) => ({ status: 'blocked', reason: expect.stringContaining(why) });

describe.skipIf(!programPath('mvn') || !hasPlugins)('Maven', { timeout: 400_000 }, () => {
  test('a rename breaks a consumer two levels down, which then waits for the release', async () => {
    const box = await mavenShop({ lib: LIB, api: API, web: WEB }, [LIB, API]);
    const elsewhere = box.worktree('lib');
    box.work(elsewhere, { ...jar('lib', '2.0-SNAPSHOT'), ...lib('sum') });
    const before = box.bytes(elsewhere, '../home/.m2');
    expect((await box.run()).web.tail).toContain('method total()');
    expect(await box.verdict()).toMatchObject({ state: 'not_ready', ids: ['failed:test@web'] });

    expect(box.bytes(elsewhere, '../home/.m2')).toEqual(before);
    box.work('web', { ...jar('web', '1.0', id('api', '1.0'), id('lib', '2.0')), ...web('sum') });
    await box.run(['--repos', 'web']);
    expect(await box.verdict()).toMatchObject({ state: 'pending', ids: ['release:web'] });
  });

  test("Surefire's failures are named, with their lines", { tags: 'soak' }, async () => {
    const box = await mavenShop({ lib: { ...jar('lib', '1.0', JUNIT), ...lib('total'), ...check('true') } }, []);
    box.work('lib', check('new Lib().total() == 4'));
    const { reason, report } = (await box.run()).lib;
    expect(reason).toBe('1 of 1 test failed');
    const place = { repo: 'lib', file: 'src/test/java/shop/ShopTest.java', line: 2 };
    expect(report.failures).toMatchObject([{ name: 'shop.ShopTest › holds', ...place }]);
  });

  test("a module's gate has its siblings, a linked parent, and an upstream that only a BOM pins", {
    tags: 'soak',
  }, async () => {
    const company = (version, more = '') =>
      pom(id('company', version), '<packaging>pom</packaging>', properties(11), more, BUILD);
    const managing = (...list) => `<dependencyManagement>${needs(...list)}</dependencyManagement>`;
    const bom = pom(id('bom', '1'), '<packaging>pom</packaging>', managing(id('lib', '1.0')), BUILD);
    const child = (name, ...list) =>
      pom(`<parent>${id('top', '1.0')}</parent><artifactId>${name}</artifactId>`, needs(...list));
    const mono = {
      ...pom(
        `<parent>${id('company', '1')}<relativePath/></parent>${id('top', '1.0')}<packaging>pom</packaging>`,
        `<modules>${each('module', ['api', 'web'])}</modules>`,
        managing(`${id('bom', '1')}<type>pom</type><scope>import</scope>`),
      ),
      ...under('api', { ...child('api', id('lib')), ...API_SOURCE }),
      // It gets JUnit only from the changed parent.
      ...under('web', { ...child('web', id('api', '1.0')), ...web('total'), ...check('Web.total() == 4') }),
      '.mvn/maven.config': '-Dmaven.repo.local=.m2\n',
    };
    const box = await mavenShop({ company: company('1'), lib: LIB, mono }, [company('1'), bom, LIB]);
    box.work('company', company('2', needs(JUNIT)));
    box.work('lib', { ...jar('lib', '1.1'), ...lib('total', 4) });
    // As a wrapper starts it, past the mvn on PATH.
    box.setGate(`mvn -B -Dmaven.repo.local=other validate && ${programPath('mvn')} -B test`);
    const passed = { status: 'passed', report: { tests: { passed: 1 } } };
    expect((await box.run(['--repos', 'web'])).web).toMatchObject(passed);
  });

  test('what the person has installed themselves does not pass for a release', { tags: 'soak' }, async () => {
    const box = await mavenShop({ api: API }, [LIB]);
    box.write(under('../unreleased', { ...LIB, ...lib('sum') }));
    box.tool('../unreleased', 'mvn', '-B', 'install');
    box.work('api', source('Api', 'int sum = new Lib().sum();'));
    await box.deck('gate run --task T-1');
    expect((await box.verdict()).ids).toContain('failed:test@api');
  });

  test('two projects in one unit each get their own repository', { tags: 'soak' }, async () => {
    const second = { ...jar('second', '1.0', id('lib', '1.0')), ...source('Second', 'int sum = new Lib().sum();') };
    const wrapper = { mvnw: `exec ${programPath('mvn')} "$@"\n`, '.mvn/wrapper/maven-wrapper.properties': '' };
    const both = { ...under('first', jar('first', '1.0')), ...under('second', { ...second, ...wrapper }) };
    const box = await mavenShop(
      { lib: LIB, both },
      [],
      'cd second && mvn -B compile && rm -r target && sh mvnw -B compile',
    );
    box.work('lib', lib('sum'));
    const checks = await box.run(['--repos', 'both'], { DECK_STAGE_DIR: box.path('../stage') });
    expect(checks.both).toMatchObject({ status: 'passed' });
  });

  test('an older major is not linked, and what cannot be fetched, built or proved is blocked', {
    tags: 'soak',
  }, async () => {
    const next = { ...LIB, ...jar('lib', '2.0') };
    const repos = {
      lib: next,
      old: { ...jar('old', '1.0', id('lib', '1.0')), ...source('Old', 'int total = new Lib().total();') },
      lacking: jar('lacking', '1.0', id('lib', '2.0'), id('absent', '1.0')),
      stray: { ...jar('stray', '1.0', id('lib', '2.0'), JUNIT), ...check('true') },
    };
    const own = `if [ -d src/test ]; then ${programPath('mvn')} -B -Dmaven.repo.local="$HOME/.m2/repository" test; else mvn -B test; fi`;
    const box = await mavenShop(repos, [LIB, next], own);
    box.work('lib', lib('sum'));
    expect(await box.run()).toMatchObject({
      old: { status: 'passed' },
      lacking: blocked('shop:absent'),
      stray: blocked('lib-2.0.jar, which is not the build of the change'),
    });

    box.work('lib', source('Lib', 'broken'));
    expect((await box.run(['--repos', 'stray'])).stray).toMatchObject(blocked('shop:lib could not be built'));
    const PATH = box.pathWithout('mvn');
    expect((await box.run(['--repos', 'old'], { PATH })).old).toMatchObject(blocked('mvn is not installed'));
  });
});
