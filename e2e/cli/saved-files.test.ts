import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { callIn, sandbox } from '@/e2e/support/fixtures';
import { SHARED_PACK } from '@/e2e/support/shop';
import { Knowledge } from '@/lib/engine/knowledge';
import { readDocuments } from '@/lib/engine/packs/documents';
import { mergeGates } from '@/lib/engine/packs/gates';
import { listBoard } from '@/lib/operations/board/show';
import { explainToggle } from '@/lib/operations/toggles/explain';
import { formatSource } from '@/lib/system/errors';

// In each text, WORDS stands for free text, ID for a name, NUMBER and FLAG for a number and a boolean.
const CLEAN = { WORDS: 'Plain words', ID: 'seven', NUMBER: '30', FLAG: 'true' };

function known(box, read) {
  const knowledge = new Knowledge(box.env());
  return { found: read(knowledge), warnings: knowledge.warnings };
}

const KINDS = {
  descriptor: {
    file: '.deck/workspace.yaml',
    text: 'repos:\n  ID:\n    role: WORDS\n    downstream: FLAG\n  web:\n    impacts: [ID]\n',
    empty: '    couples:\nscopes:\ntargets:\n',
    read: (box) => known(box, ({ workspace }) => [...workspace.repos.values()]),
  },
  gates: {
    file: `${SHARED_PACK}/config/gates.yaml`,
    text: 'gates:\n  - id: ID\n    title: WORDS\n    timeout: NUMBER\n    standalone: FLAG\n    per_repo: |\n      make\n      make test\n',
    empty: '    measures:\n    when:\n',
    read: (box) => known(box, (knowledge) => knowledge.part(mergeGates)),
  },
  toggles: {
    file: `${SHARED_PACK}/config/toggles.yaml`,
    text: 'toggles:\n  - id: mine\n    title: WORDS\n    values: [ID, other]\n    default: ID\n    askable: FLAG\n',
    empty: '    impact:\ngroups:\nstages:\n',
    read: (box) => callIn(box, explainToggle, { id: 'mine' }),
  },
  choices: {
    file: '.deck/choices.yaml',
    text: 'values:\n  name: ID\n  size: NUMBER\n  sure: FLAG\nreasons:\n  name: WORDS\n',
    empty: 'repos:\nprofile:\n',
    read: (box) => Promise.all(['name', 'size', 'sure'].map((id) => callIn(box, explainToggle, { id }))),
  },
  board: {
    file: 'board.yaml',
    text: 'tasks:\n  - id: ID\n    title: WORDS\n    exclusive: FLAG\n  - id: next\n    depends_on: [ID]\n',
    empty: '    repos:\n    acceptance:\n',
    read: (box) => callIn(box, listBoard),
  },
  rule: {
    file: `${SHARED_PACK}/rules/money.md`,
    text: '---\npaths:\n  - ID\nEMPTY---\n# WORDS\n\nOne line,\nand another.\n',
    empty: 'description:\n',
    read: (box) => readDocuments(box.path(SHARED_PACK)),
  },
};

const AROUND = {
  '.deck/workspace.yaml': 'packs_root: packs\nbacklog: [{ type: tasks, file: board.yaml }]\nrepos: { web: }\n',
  [`${SHARED_PACK}/config/toggles.yaml`]:
    'toggles: [{ id: name, type: string }, { id: size, type: int }, { id: sure, type: bool }]\n',
};

/** What deck makes of a file, as JSON without the workspace's place, or its refusal. */
async function readingOf(kind, { save = (text) => text, folder = 'plain', hasEmpty = false, ...values } = {}) {
  const box = sandbox();
  box.root = path.join(box.root, folder);
  mkdirSync(box.root);
  const text = kind.text
    .replace(/EMPTY|$/, hasEmpty ? kind.empty : '')
    .replace(/WORDS|ID|NUMBER|FLAG/g, (name) => values[name] ?? CLEAN[name]);
  box.write({ ...AROUND, [kind.file]: save(text) });
  const reading = await Promise.resolve()
    .then(() => kind.read(box))
    .catch(({ message, source }) => `${formatSource(source)} ${message}`);
  return JSON.stringify(reading, (_, value) => (value instanceof Map ? [...value] : value)).replaceAll(box.root, '');
}

const SCRIPTS = 'Été, 日本語, עברית 🚚';
const SAME = {
  CRLF: { save: (text) => text.replaceAll('\n', '\r\n') },
  'a byte-order mark': { save: (text) => `\ufeff${text}` },
  'both, as Notepad saves': { save: (text) => `\ufeff${text.replaceAll('\n', '\r\n')}\r\n` },
  'spaces and accents in its path': { folder: "Ada's (new) café" },
  'empty sections': { hasEmpty: true },
  'quoted numbers and booleans': { NUMBER: '"30"', FLAG: "'true'" },
  'yes for true': { FLAG: 'Yes' },
  'accents and other scripts': { WORDS: SCRIPTS },
  'a number as its id': { ID: '007' },
  'a decimal as its id': { ID: '1.10' },
};
const REFUSED = {
  'UTF-16': [{ save: (text) => Buffer.from(`\ufeff${text}`, 'utf16le') }, 'not UTF-8'],
  'Latin-1': [{ WORDS: 'Été', save: (text) => Buffer.from(text, 'latin1') }, 'not UTF-8'],
  tabs: [{ save: (text) => text.replace(/^ {2}/gm, '\t') }, 'Tabs'],
};

describe.each(Object.entries(KINDS))('%s', (_, kind) => {
  test.each(Object.entries(SAME))('with %s reads as the clean one', async (_, variant) => {
    const clean = await readingOf(kind);
    expect([clean.includes(CLEAN.WORDS), clean.includes(CLEAN.ID)]).toEqual([true, true]);
    const { WORDS, ID } = { ...CLEAN, ...variant };
    expect(await readingOf(kind, variant)).toBe(clean.replaceAll(CLEAN.WORDS, WORDS).replaceAll(CLEAN.ID, ID));
  });

  test.each(Object.entries(REFUSED))('in %s is refused with the file and the cause', async (_, [variant, cause]) => {
    const reading = await readingOf(kind, variant);
    for (const part of [kind.file, cause]) expect(reading).toContain(part);
  });
});

test('a round on stdin that is not UTF-8 is refused', async () => {
  const input = Buffer.from('theme: Été\nquestions: [{ question: Keep refunded orders? }]\n', 'latin1');
  const { code, stderr } = await sandbox(AROUND).deck('ask round --task T-1', { input });
  expect([code, stderr]).toEqual([1, expect.stringContaining('stdin: This file is not UTF-8')]);
});
