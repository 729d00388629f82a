import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { callIn } from '@/e2e/support/fixtures';
import { SHARED_PACK, shop } from '@/e2e/support/shop';
import { readDocuments } from '@/lib/engine/packs/documents';
import { adoptInstructions } from './adopt';

const API = 'packs/_repos/api';
const withFiles = (files) => shop({ repos: { api: { path: 'api' } }, files });
const adopt = (box, input = {}) => callIn(box, adoptInstructions, { yes: true, ...input });
const statesOf = ({ root, items }) =>
  Object.fromEntries(items.map(({ source, state }) => [path.relative(root, source), state]));
function rulesIn(box, pack) {
  const { documents, problems } = readDocuments(box.path(pack));
  expect(problems).toEqual([]);
  return Object.fromEntries(
    documents.map(({ path: file, text, paths }) => [path.basename(file, '.md'), [text, ...paths]]),
  );
}

test("each agent's files become rules with their globs, and the originals stay", async () => {
  const files = {
    'CLAUDE.md': 'Root.\n',
    'api/AGENTS.md': '\ufeffAgents.\r\n',
    'api/GEMINI.md': 'Gemini.',
    'api/db/CLAUDE.md': 'Nested.',
    'api/.claude/rules/style.md': '---\npaths:\n  - "src/**/*.{ts,tsx}"\n---\nClaude.',
    'api/.cursor/rules/style.mdc':
      '---\r\ndescription: Style: the API\r\nglobs: *.ts, src/*.{a,b}\r\nalwaysApply: false\r\n---\r\nCursor.',
    'api/.cursor/rules/always.mdc': '---\ndescription:\nglobs: *.ts\nalwaysApply: true\n---\nAlways.',
    'api/.github/copilot-instructions.md': 'Copilot.',
    'api/.github/instructions/sql.instructions.md': '---\napplyTo: "db/**,**/*.sql"\n---\nSQL.',
    'api/.clinerules': 'Cline.',
  };
  const box = withFiles(files);
  expect((await adopt(box, { yes: false })).items).toHaveLength(10);
  expect(box.exists(API)).toBe(false);
  expect(await adopt(box)).toMatchObject({ written: true, problems: [] });
  expect(rulesIn(box, SHARED_PACK)).toEqual({ 'from-claude': ['Root.'] });
  expect(rulesIn(box, API)).toEqual({
    'from-agents': ['Agents.'],
    'from-gemini': ['Gemini.'],
    'db-from-claude': ['Nested.', 'db/**'],
    style: ['Claude.', 'src/**/*.{ts,tsx}'],
    'style-2': ['Cursor.', '**/*.ts', 'src/*.{a,b}'],
    always: ['Always.'],
    'from-copilot': ['Copilot.'],
    sql: ['SQL.', 'db/**', '**/*.sql'],
    'from-cline': ['Cline.'],
  });
  for (const [file, text] of Object.entries(files)) expect(box.read(file)).toBe(text);
  expect(new Set(Object.values(statesOf(await adopt(box))))).toEqual(new Set(['present']));
  expect((await adopt(box, { paths: ['api/.cursor/rules'] })).items.map(({ state }) => state)).toEqual([
    'present',
    'present',
  ]);
});

test('overwrites nothing, and leaves out what is not the team’s to share', async () => {
  const box = withFiles({
    [`${API}/rules/money.md`]: 'Ours.',
    'api/.claude/rules/money.md': 'Theirs.',
    'api/.claude/rules/deck-left.md': 'Left by a mount.',
    'api/.claude/rules/torn.md': '---\npaths: [a\n---\nTorn.',
    'api/.cursor/rules/asked.mdc': '---\ndescription: On request\nglobs:\n---\nAsked.',
    'api/AGENTS.md': 'Shared.',
    'api/CLAUDE.local.md': 'Mine.',
    'GEMINI.md': 'Mounted.',
    '../private.md': 'Private.',
    '.deck/mounts/T-1.json': JSON.stringify({
      task: 'T-1',
      entries: [{ kind: 'file', repo: '<workspace>', path: 'GEMINI.md', hash: 'sha256:0' }],
    }),
  });
  symlinkSync('AGENTS.md', box.path('api/CLAUDE.md'));
  symlinkSync('../private.md', box.path('AGENTS.md'));
  const answer = await adopt(box);
  expect(Object.entries(statesOf(answer)).filter(([, state]) => state !== 'skipped')).toEqual([
    ['api/.claude/rules/money.md', 'taken'],
    ['api/AGENTS.md', 'new'],
  ]);
  expect(answer.problems).toMatchObject([{ source: { file: box.path('api/.claude/rules/torn.md') } }]);
  expect(rulesIn(box, API)).toEqual({ money: ['Ours.'], 'from-agents': ['Shared.'] });

  await adopt(box, { paths: ['api/CLAUDE.local.md', 'GEMINI.md'], into: 'all/default' });
  expect(rulesIn(box, SHARED_PACK)).toEqual({ 'api-from-claude-local': ['Mine.', 'api/**'] });
});
