// @module-tag slow

import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sandbox } from '@/e2e/support/fixtures';
import { seeded } from '@/e2e/support/property';
import {
  closeOpenBlock,
  criteriaIn,
  dependenciesIn,
  parseChecklist,
  reposMentioned,
} from '@/lib/engine/board/markdown';
import { renderCommand } from '@/lib/engine/gates/variables';
import { Knowledge } from '@/lib/engine/knowledge';
import { splitFrontMatter } from '@/lib/engine/packs/documents';
import { variablesIn } from '@/lib/engine/packs/gates';
import { readRepoManifest } from '@/lib/engine/setup/layouts/repo-manifest';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { describeRemote } from '@/lib/engine/workspace/descriptor-values';
import { netrcEntries } from '@/lib/services/http/token';
import { isDeckError } from '@/lib/system/errors';
import { isInside } from '@/lib/system/files';
import { code, plain } from '@/lib/system/markdown';

/** Text made of a grammar's own pieces, which random characters would seldom hit. */
const soup = (...pieces) =>
  fc
    .array(
      fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 6 }, fc.string({ unit: 'binary', maxLength: 2 })),
      { maxLength: 25, size: 'max' },
    )
    .map((parts) => parts.join(''));

/** Null for a refusal with a next step. Any other error is a bug. */
function asRefusal(error) {
  if (!isDeckError(error) || !error.next) throw error;
  return null;
}

function bindingsOf(box, values) {
  box.write({ '.deck/workspace.yaml': JSON.stringify({ repos: { a: { path: 'a' } }, ...values }) });
  const knowledge = new Knowledge(box.env());
  const toggles = new Toggles(knowledge, toggleContextOf(knowledge));
  return { workspace: knowledge.workspace, toggles, root: '/r', packDir: '/p', repo: { name: 'a', dir: '/r/a' } };
}

test('variables: each is replaced or reported, and a value is never read as another', () => {
  const bindings = bindingsOf(sandbox(), { x: '${repo.name}$&' });
  const names = ['repo', 'workspace', 'toggle', 'target', 'path'].map((prefix) => `\${${prefix}.`);
  const template = soup(
    ...names,
    '${',
    '}',
    '}',
    '.',
    'x}',
    'name}',
    'constructor}',
    '__proto__}',
    'length}',
    '$',
    ' ',
  );
  fc.assert(
    fc.property(template, (text) => {
      const { command, values, unresolved } = renderCommand(`${text} \${workspace.x}`, bindings);
      expect(command.endsWith(' ${repo.name}$&')).toBe(true);
      expect(Object.values(values).every((value) => typeof value === 'string')).toBe(true);
      const reported = unresolved.map(({ name }) => name.slice(2, -1));
      expect(new Set([...Object.keys(values), ...reported])).toEqual(new Set([...variablesIn(text), 'workspace.x']));
    }),
    seeded(500),
  );
});

test('variables: bash gets the items of a list as they were written', () => {
  const box = sandbox();
  const item = soup(' ', "'", '"', '\\', '$(echo x)', '`', ';', '*', '\n', '~', '#', '{a,b}', '!', 'é');
  fc.assert(
    fc.property(
      fc.array(
        item.map((text) => text.replaceAll('\0', '')),
        { minLength: 5 },
      ),
      (items) => {
        const { command } = renderCommand("printf '%s\\0' ${workspace.items}", bindingsOf(box, { items }));
        const printed = execFileSync('bash', ['-c', command], { cwd: box.root, env: box.vars, encoding: 'utf8' });
        expect(printed.split('\0').slice(0, -1)).toEqual(items);
      },
    ),
    seeded(20),
  );
});

test('checklists: a task points to its line, and no text hides what follows it once it is closed', () => {
  const markdown = soup(
    '- [ ] ',
    '* [x] ',
    '1. ',
    '\n',
    '\n',
    '\r\n',
    '```',
    '~~~',
    '<!--',
    '-->',
    '## Acceptance',
    '`a`',
    'AB-1',
    '\u2028',
    ' ',
  );
  fc.assert(
    fc.property(markdown, (text) => {
      const whole = `${closeOpenBlock(text)}\n- [ ] The\u2028last`;
      const { tasks } = parseChecklist(whole, 'todo.md', 'todo', new Set(['a']));
      for (const { id, title, at } of tasks)
        expect([id !== '', whole.split(/\r\n?|\n/)[at.line - 1].includes(title)]).toEqual([true, true]);
      expect(tasks.at(-1).id).toBe('the-last');
      for (const found of [...criteriaIn(text), ...dependenciesIn(text)]) expect(text).toContain(found);
    }),
    seeded(500),
  );
});

test('netrc: a password is read back as written, and never for another host', () => {
  const password = soup('"', '\\', ' ', '#', 'machine', 'macdef', 'default', 'é').filter(
    (text) => !/[\r\n\u2028\u2029]/.test(text),
  );
  const noise = soup('machine ', 'other ', 'default ', 'login ', 'password ', 'macdef ', '"', '\\', '#', '\n', '\r\n');
  fc.assert(
    fc.property(password, noise, fc.constantFrom(' ', '\n', '\r\n\t'), (secret, rest, gap) => {
      const quoted = `"${secret.replace(/["\\]/g, '\\$&')}"`;
      const text = ['machine', 'ours', 'login', 'ada', 'password', quoted, 'default', rest].join(gap);
      expect(netrcEntries(text, 'ours')).toEqual([{ login: 'ada', password: secret }]);
      expect(netrcEntries(rest, 'ours')).toEqual([]);
    }),
    seeded(500),
  );
});

test('repo manifests: each is refused with a next step, or gives distinct paths below the root', async () => {
  const box = sandbox({ '.repo/manifests/a': '<manifest><project name="b"/></manifest>' });
  const value = fc.constantFrom(
    'a',
    'b',
    'a/b',
    '',
    '..',
    '../x',
    '/x',
    '~',
    '.',
    'a//',
    'true',
    'x:',
    'x'.repeat(300),
  );
  const attributes = fc.dictionary(fc.constantFrom('name', 'path', 'dest-path', 'remote', 'fetch', 'optional'), value);
  const element = fc
    .tuple(
      fc.constantFrom('project', 'project', 'extend-project', 'remove-project', 'include', 'remote', 'default'),
      attributes,
    )
    .map(
      ([tag, given]) =>
        `<${tag} ${Object.entries({ name: 'a', ...given })
          .map(([key, text]) => `${key}="${text}"`)
          .join(' ')}/>`,
    );
  const body = fc.oneof(
    fc.array(element, { maxLength: 4 }).map((all) => `<project name="a"/>${all.join('')}`),
    soup('<project name="a">', '</project>', '<', '&', '&#0;', '<!--', '<![CDATA['),
  );
  await fc.assert(
    fc.asyncProperty(body, async (text) => {
      box.write({ '.repo/manifest.xml': `<manifest><project name="z"/>${text}</manifest>` });
      const units = await readRepoManifest({ root: box.root, vars: box.vars, warnings: [] }).catch(asRefusal);
      const paths = (units ?? []).map(({ path }) => path);
      expect([...new Set(paths)].filter((path) => isInside(box.root, box.path(path)))).toEqual(paths);
    }),
    seeded(600),
  );
});

test('a long run of any one piece stalls no reader of text', () => {
  const readers = [
    (text) => parseChecklist(text, 'f', 's', new Set()),
    (text) => reposMentioned(text, new Set()),
    (text) => netrcEntries(text, 'host'),
    ...[criteriaIn, dependenciesIn, variablesIn, splitFrontMatter, plain, code],
    (text) => describeRemote(`/${text}`),
  ];
  // Long enough that a reader in quadratic time would outlast the test's time limit.
  for (const piece of [' ', '~', '` ', '"', '/', '${a.', '#', 'A'])
    for (const read of readers) expect(read(`${piece.repeat(500_000 / piece.length)}\`x`)).toBeDefined();
});
