import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const FILES = {
  '.deck/workspace.yaml': `# Two units
packs: [pack]
backlog: [{ type: tasks, file: board.yaml }]
repos:
  schema: { path: schema, impacts: [api] }
  api:
    path: "api"
`,
  'pack/config/gates.yaml': 'gates:\n  - id: unit\n    per_repo: "true"\n',
  'board.yaml': 'tasks:\n  - { id: T-1, repos: [schema] }\n',
  'schema/file': '',
  'api/file': '',
};

const COMMANDS = [
  'path api',
  'impact schema --json',
  'impact schema',
  'toggle get gate_level',
  'gate run --task T-1',
  'gate run --task T-1 --stale',
  'bundle --task T-1',
];

/** Runs common commands in a small workspace. Each adds what it compiled to dist/code-cache, and what it parsed to dist/yaml-cache. */
export function train(root) {
  const cwd = mkdtempSync(path.join(tmpdir(), 'deck-train-'));
  const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: '1', DECK_TRAINING: '1' };
  try {
    for (const [file, text] of Object.entries(FILES)) {
      mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
      writeFileSync(path.join(cwd, file), text);
    }
    const author = ['-c', 'user.name=deck', '-c', 'user.email=deck@example.com'];
    for (const args of [['init'], ['add', 'schema', 'api', 'pack'], ['commit', '-m', 'T-1']])
      spawnSync('git', [...author, ...args], { cwd, env });
    const deck = path.join(root, 'bin', 'deck.cjs');
    // The help loads every command.
    execFileSync(process.execPath, [deck, '--help'], { cwd, env });
    // Without git or a built SQLite some fail, and the build is only slower to start.
    for (const command of COMMANDS) spawnSync(process.execPath, [deck, ...command.split(' ')], { cwd, env });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
