import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { everyCommand, faultIn, flagsOf, helpOf, pathOf, program } from '@/e2e/support/commands';
import { PACKAGE_ROOT } from '@/e2e/support/sandbox';
import { FILE_KINDS, jsonSchemaOf } from '@/lib/engine/setup/json-schemas';
import { scripts } from '@/package.json';

const inPackage = (file) => path.join(PACKAGE_ROOT, file);
const GENERATED = 'This page is generated from the code by `npm run generate`.';
const cell = (text) => text.replace(/[|<*$]/g, '\\$&');
const table = (head, rows) =>
  rows.length > 0 ? [[head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n')] : [];
const sentence = (text) => `${cell(text[0].toUpperCase() + text.slice(1))}.`;
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');
const examplesOf = (command) =>
  [...(helpOf(command).split('\nExample:\n')[1] ?? '').matchAll(/^ {2}(.+)/gm)].map(([, line]) => line);

function commandReference() {
  const isShared = ({ long, description }) =>
    long === '--json' || /\$DECK_(COLLECTION|WORKSPACE|STATE)\b/.test(description);
  const sections = everyCommand().flatMap((command) => {
    const options = command
      .createHelp()
      .visibleOptions(command)
      .filter(({ long }) => long !== '--help');
    const shared = options.filter(isShared).map(({ long }) => `[${long}]`);
    const own = options.filter((option) => !isShared(option));
    const usage = [
      pathOf(command),
      command
        .usage()
        .replace(/\[options\] ?/, '')
        .replace('[command]', 'COMMAND'),
      ...shared,
    ]
      .filter(Boolean)
      .join(' ');
    return [
      `${command.parent === program ? '##' : '###'} ${pathOf(command)}`,
      `\`${usage}\`: ${sentence(command.description())}`,
      ...table(
        ['Flag', 'Means'],
        own.map((option) => [
          `\`${option.flags.replaceAll('|', '\\|')}\``,
          cell(command.createHelp().optionDescription(option)),
        ]),
      ),
      ...(command.commands.length > 0 ? [] : [['```sh', ...examplesOf(command), '```'].join('\n')]),
    ];
  });
  return [
    '# Commands',
    `${GENERATED} Each command's \`--help\` says the same.`,
    'Exit 0 is success, 1 a refusal or a negative verdict, and 2 a usage error. `--json` prints one document, with the same exit code. Refusals and warnings go to stderr. A flag may be cut to any unambiguous start. `--scope NAME` goes before the command. `--collection DIR`, `--workspace NAME` and `--state DIR` name a [team server](team-server.md) on its own host.',
    everyCommand()
      .filter(({ parent }) => parent === program)
      .map((command) => `[${command.name()}](#${anchorOf(pathOf(command))})`)
      .join(' · '),
    ...sections,
  ].join('\n\n');
}

function keysOf(node, at = '') {
  const own = Object.entries(node.properties ?? {}).flatMap(([key, child]) => {
    const values = (child.enum ?? child.items?.enum ?? []).filter((value) => typeof value === 'string');
    const more = [values.length > 0 && `One of ${values.join(', ')}.`, node.required?.includes(key) && 'Required.'];
    const name = at ? `${at}.${key}` : key;
    return [[`\`${name}\``, cell([child.description, ...more].filter(Boolean).join(' '))], ...keysOf(child, name)];
  });
  const inner = [
    ...(node.items ? keysOf(node.items, `${at}[]`) : []),
    ...(typeof node.additionalProperties === 'object' ? keysOf(node.additionalProperties, `${at}.NAME`) : []),
    ...[node.anyOf, node.oneOf, node.allOf, node.then]
      .flat()
      .filter(Boolean)
      .flatMap((each) => keysOf(each, at)),
  ];
  return [...own, ...inner].filter(
    ([name], index, all) => name !== '`version`' && all.findIndex(([other]) => other === name) === index,
  );
}

const fileReference = () =>
  [
    '# Files',
    `${GENERATED} It lists the keys of each YAML file that people write; \`[]\` stands for an item of a list, and \`NAME\` for a key of your own. [Workspaces](workspace.md) says where the files are and how they are read, and [Schemas](schemas.md) how an editor can check them.`,
    ...FILE_KINDS.flatMap((kind) => [
      `## ${kind.title}`,
      `\`${kind.files[0]}\``,
      ...table(['Key', 'Means'], keysOf(jsonSchemaOf(kind))),
    ]),
  ].join('\n\n');

test('the references are current; "npm run generate" writes them', async () => {
  await expect(`${commandReference()}\n`).toMatchFileSnapshot(inPackage('docs/cli.md'));
  await expect(`${fileReference()}\n`).toMatchFileSnapshot(inPackage('docs/files.md'));
});

test("every command's help has an example, which names only what exists", () => {
  const faults = everyCommand().flatMap((command) => {
    const lines = examplesOf(command).flatMap((line) => line.match(/\bdeck .*/) ?? []);
    return lines.length > 0 ? lines.flatMap((line) => faultIn(line) ?? []) : [`${pathOf(command)} has no example`];
  });
  expect(faults).toEqual([]);
});

const ALL_FLAGS = new Set([program, ...everyCommand()].flatMap(flagsOf));
/** Those of other programs, which the manual has reason to name alone. */
const FOREIGN_FLAGS = ['--tools', '--sandbox', '--experimental-permission', '--pass', '--quiet'];

function faultsOfPage(file, text) {
  const fences = /^ *```(\w*)\n(.*?)^ *```/gms;
  const prose = text.replace(fences, '');
  const spans = [...prose.matchAll(/`([^`\n]+)`/g)].map(([, span]) => span);
  const lines = [...text.matchAll(fences)].flatMap(([, language, block]) =>
    block
      .split('\n')
      .filter((line) => (language === 'console' ? line.startsWith('$ ') : ['sh', 'yaml'].includes(language))),
  );
  const code = [...spans, ...lines.map((line) => line.replace(/(^| )#.*/, ''))];
  const commands = code.flatMap(
    (each) => each.match(/(?<=^|^\$ |[|&(] ?|run: |=\S+ )deck [a-z-].*?(?= [|&]|$)/g) ?? [],
  );
  const ownFiles = spans.filter((span) =>
    /^(app|bin|components|db|deploy|docs|e2e|examples|lib|scripts|packs\/(core|demo|foundations))\/[\w./-]*$/.test(
      span,
    ),
  );
  const deadLinks = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, to, anchor]) => {
    const target = inPackage(to ? path.join(path.dirname(file), to) : file);
    if (!existsSync(target)) return true;
    return (
      anchor &&
      ![...readFileSync(target, 'utf8').matchAll(/^#+ (.+)/gm)].some(([, heading]) => anchorOf(heading) === anchor)
    );
  });
  return [
    ...commands.flatMap((line) => faultIn(line) ?? []),
    ...spans
      .flatMap((span) => span.match(/^--[a-z-]+/) ?? [])
      .filter((flag) => !ALL_FLAGS.has(flag) && !FOREIGN_FLAGS.includes(flag)),
    ...code
      .flatMap((each) => each.match(/(?<=^npm run (?:-s )?)[\w:-]+/) ?? [])
      .filter((script) => !(script in scripts)),
    ...ownFiles.filter((each) => !existsSync(inPackage(each))),
    ...deadLinks.map(([link]) => link),
  ].map((fault) => `${file}: ${fault}`);
}

test('no page of the manual names a command, flag, script, file or heading that does not exist', () => {
  const wrong =
    '`deck gate fly`, `deck bundle --fast`, `--slow`, `npm run dance`, `lib/none.ts`, [a](none.md), [b](cli.md#none)';
  expect(faultsOfPage('docs/made-up.md', wrong)).toHaveLength(7);
  const pages = globSync('docs/*.md', { cwd: PACKAGE_ROOT });
  expect(['README.md', ...pages].flatMap((file) => faultsOfPage(file, readFileSync(inPackage(file), 'utf8')))).toEqual(
    [],
  );
  expect(pages.filter((file) => !readFileSync(inPackage('README.md'), 'utf8').includes(`(${file})`))).toEqual([]);
});
