import { expect, onTestFinished, test } from 'vitest';
import { Sandbox } from '@/e2e/support/sandbox';
import { read } from './read';

function readFiles(files) {
  const sandbox = new Sandbox(files);
  onTestFinished(() => sandbox.remove());
  return read(sandbox.root, Object.keys(files));
}

const id = (artifact, version) =>
  `<groupId>shop</groupId><artifactId>${artifact}</artifactId>${version ? `<version>${version}</version>` : ''}`;
const needs = (...each) =>
  `<dependencies>${each.map((one) => `<dependency>${one}</dependency>`).join('')}</dependencies>`;
const module = (name, more = '') =>
  `<project><parent>${id('top', '${revision}')}</parent><artifactId>${name}</artifactId>${more}</project>`;
const needsOf = ({ needs }) =>
  needs.map(({ name, range, from, dev }) =>
    [name, range, from !== 'registry' && from, dev && 'dev'].filter(Boolean).join(' '),
  );

test('modules inherit their group, version, properties, managed versions and dependencies', () => {
  const { packages, problems } = readFiles({
    '.mvn/maven.config': '-Drevision=2.1.0\n',
    mvnw: '',
    'pom.xml': `\ufeff<?xml version="1.0"?><project xmlns="http://maven.apache.org/POM/4.0.0">
      <parent>${id('company', '7')}<relativePath/></parent>${id('top', '${revision}')}<packaging>pom</packaging>
      <name>S&oslash;ren's</name><modules><module>core</module><module>examples/web</module></modules>
      <properties><schema.version>1.4.0</schema.version></properties>
      <dependencyManagement>${needs(id('schema', '${schema.version}'), id('unused', '1'), `${id('bom', '3.0')}<scope>import</scope>`)}</dependencyManagement>
      ${needs(`${id('testing', '1.0')}<scope>test</scope>`)}</project>`,
    'core/pom.xml': module(
      'core',
      `<properties><schema.version>1.5.0</schema.version></properties>${needs(id('schema'))}`,
    ),
    'examples/web/pom.xml': module('web', needs(id('core', '${project.version}'), id('pay'))).replace(
      '</parent>',
      '<relativePath>../..</relativePath></parent>',
    ),
    'core/src/it/sample/pom.xml': '<project>@broken',
  });
  expect(problems).toEqual([]);
  expect(packages.map(({ name, version, root }) => `${name} ${version} ${root}`)).toEqual([
    ...['shop:top 2.1.0 .', 'shop:core 2.1.0 .', 'shop:web 2.1.0 .'],
  ]);
  const inherited = ['shop:testing 1.0 dev', 'shop:bom 3.0'];
  expect(packages.map(needsOf)).toEqual([
    ['shop:company 7', 'shop:testing 1.0', 'shop:bom 3.0'],
    ['shop:top 2.1.0 workspace', 'shop:schema 1.5.0', ...inherited],
    ['shop:top 2.1.0 workspace', 'shop:core 2.1.0 workspace', 'shop:pay', ...inherited],
  ]);
  expect(packages.map(({ gates }) => gates[0].command)).toEqual([
    './mvnw -B -N validate',
    '../mvnw -B test',
    '../../mvnw -B -f ../../pom.xml -pl shop:web -am test',
  ]);
});

test('a pom that only lists modules is a workspace, and an old release of a sibling comes from the registry', () => {
  const { packages } = readFiles({
    'pom.xml': `<project>${id('all', '1')}<packaging>pom</packaging><modules><module>a</module><module>b</module></modules></project>`,
    'a/pom.xml': `<project>${id('a', '2.0')}</project>`,
    'b/pom.xml': `<project>${id('b', '2.0')}${needs(id('a', '1.9'), id('c', '[1.0,3.0)'), id('d', '[1.0,)'), id('e', '20240101'))}
      <build><plugins><plugin>${id('generator', '0.3.1')}</plugin></plugins></build></project>`,
  });
  expect(packages.map(({ is_workspace }) => is_workspace)).toEqual([true, false, false]);
  expect(packages[2].needs.map(({ name, newest, from }) => [name, newest, from])).toEqual([
    ['shop:a', [1], 'registry'],
    ['shop:c', [2], 'registry'],
    ['shop:d', null, 'registry'],
    ['shop:e', null, 'registry'],
    ['shop:generator', [0, 3], 'registry'],
  ]);
});

test('what a managed plugin loads is needed where that plugin runs', () => {
  const plugin = (name, more = '') => `<plugin><artifactId>maven-${name}-plugin</artifactId>${more}</plugin>`;
  const processor = `<configuration><annotationProcessorPaths><path>${id('mapper', '1.0')}</path></annotationProcessorPaths></configuration>`;
  const managed = `<pluginManagement><plugins>${plugin('compiler', processor)}
    ${plugin('checkstyle', needs(id('rules', '2.0')))}${plugin('pmd', needs(id('unused', '1')))}</plugins></pluginManagement>`;
  const { packages } = readFiles({
    'app/pom.xml': `<project>${id('app', '1')}<build>${managed}<plugins>${plugin('checkstyle')}</plugins></build></project>`,
    'company/pom.xml': `<project>${id('company', '1')}<packaging>pom</packaging><build>${managed}</build></project>`,
  });
  expect(packages.map((each) => needsOf(each).filter((need) => need.startsWith('shop:')))).toEqual([
    ['shop:mapper 1.0 dev', 'shop:rules 2.0 dev'],
    ['shop:mapper 1.0', 'shop:rules 2.0', 'shop:unused 1'],
  ]);
});

test('a broken pom is named, and hides no other', () => {
  const { packages, problems } = readFiles({
    'a/pom.xml': '<project>\n<a></b>',
    'b/pom.xml': `<project>${id('b', '1')}</project>`,
  });
  expect(packages.map(({ name }) => name)).toEqual(['shop:b']);
  expect(problems).toMatchObject([{ file: 'a/pom.xml', line: 2 }]);
});
