// Compares `deck cost` with ccusage on generated transcripts.
// Usage: node e2e/bench/cost.mjs [MEGABYTES]. It needs a built CLI, npm and GNU time.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import path from 'node:path';
import { row, seeded, write } from './measure.mjs';

const PEER = `ccusage@${process.env.CCUSAGE_VERSION ?? '20.0.24'}`;
const BYTES = Number(process.argv[2] ?? 1000) * 1e6;
const MOST_MEMORY_MB = 250;
const MODELS = ['claude-opus-4-5-20251101', 'claude-sonnet-4-5-20250929', 'claude-haiku-4-5-20251001'];
const SESSIONS = 10;

const deck = path.join(import.meta.dirname, '..', '..', 'bin', 'deck.cjs');
const dir = realpathSync(mkdtempSync(path.join(tmpdir(), 'deck-bench-')));
const [root, home] = [path.join(dir, 'shop'), path.join(dir, 'home')];
const env = { PATH: process.env.PATH, HOME: home, CLAUDE_CONFIG_DIR: path.join(home, 'claude') };

const below = seeded();

/** A tool's result, then a reply in one to three lines whose output grows. */
function turn(sessionId, model, truth) {
  const id = truth.messages++;
  const common = {
    sessionId,
    cwd: root,
    version: '2.1.240',
    timestamp: new Date(Date.UTC(2026, 2, 2) + id * 1000).toISOString(),
  };
  const [input, output, read, short, long] = [below(50), 3 + below(2000), below(150_000), below(3000), below(3000)];
  truth.input += input;
  truth.output += output;
  truth.cache_read += read;
  truth.cache_write += short + long;
  const copies = 1 + below(3);
  const lines = Array.from({ length: copies }, (_, copy) => {
    const usage = {
      input_tokens: input,
      output_tokens: copy === copies - 1 ? output : copy + 1,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: short + long,
      cache_creation: { ephemeral_5m_input_tokens: short, ephemeral_1h_input_tokens: long },
    };
    const content = [{ type: 'text', text: 'word '.repeat(below(200)) }];
    return {
      ...common,
      type: 'assistant',
      requestId: `req_${id}`,
      message: { id: `msg_${String(id).padStart(24, '0')}`, model, content, usage },
    };
  });
  const result = { ...common, type: 'user', message: { role: 'user', content: 'a line\n'.repeat(below(800)) } };
  return [result, ...lines].map((line) => `${JSON.stringify(line)}\n`).join('');
}

/** Each session has a subagent, and ends in a torn line. Returns what they add up to. */
function generate() {
  const truth = { messages: 0, input: 0, output: 0, cache_read: 0, cache_write: 0 };
  const project = path.join(env.CLAUDE_CONFIG_DIR, 'projects', root.replace(/[^a-zA-Z0-9]/g, '-'));
  for (let index = 0; index < SESSIONS; index++) {
    const session = `session-${index}`;
    for (const [at, file] of [`${session}.jsonl`, `${session}/subagents/agent-1.jsonl`].entries()) {
      let text = '';
      while (text.length < BYTES / SESSIONS / 2) text += turn(session, MODELS[(index + at) % MODELS.length], truth);
      write(path.join(project, file), `${text}{"type":"assistant","mess`);
    }
  }
  return truth;
}

function measure(...command) {
  const report = path.join(dir, 'time');
  const out = execFileSync('time', ['-o', report, '-f', '%e %M', ...command], { cwd: root, env, encoding: 'utf8' });
  const [seconds, kib] = readFileSync(report, 'utf8').split(' ').map(Number);
  return { json: JSON.parse(out), seconds, peak_mb: Math.round((kib * 1024) / 1e6) };
}

try {
  write(path.join(root, '.deck', 'workspace.yaml'), 'repos: { api: { path: api } }\n');
  execFileSync('npm', ['install', '--silent', '--ignore-scripts', '--prefix', path.join(dir, 'peer'), PEER]);
  const truth = generate();
  const { json: ours, ...ourUse } = measure(process.execPath, deck, 'cost', '--all-sessions', '--json');
  const peer = path.join(dir, 'peer', 'node_modules', '.bin', 'ccusage');
  const { json: theirs, ...theirUse } = measure(peer, 'claude', 'daily', '--offline', '--json');
  const { inputTokens, outputTokens, cacheReadTokens, cacheCreationTokens, totalCost } = theirs.totals;
  const rows = {
    generated: truth,
    deck: { ...ours.total, ...ourUse },
    [PEER]: {
      input: inputTokens,
      output: outputTokens,
      cache_read: cacheReadTokens,
      cache_write: cacheCreationTokens,
      usd: totalCost,
      ...theirUse,
    },
  };
  const kinds = ['input', 'output', 'cache_read', 'cache_write'];
  console.log(
    `${BYTES / 1e6} MB, ${truth.messages} replies; Node ${process.version}, ${cpus().length} x ${cpus()[0].model}`,
  );
  console.table(rows, [...kinds, 'usd', 'seconds', 'peak_mb']);
  const agree = Object.values(rows).every((row) => kinds.every((kind) => row[kind] === truth[kind]));
  const use = ({ peak_mb, seconds }) => `${peak_mb} MB, ${seconds} s`;
  const measured = `${use(ourUse)}; ${PEER}: ${use(theirUse)}; ${agree ? 'the same' : 'different'} token totals`;
  const isMet = agree && ourUse.peak_mb < MOST_MEMORY_MB;
  console.log(
    row(
      `\`cost\` over ${BYTES / 1e6} MB of transcripts`,
      measured,
      `the same totals, under ${MOST_MEMORY_MB} MB`,
      isMet,
    ),
  );
} finally {
  rmSync(dir, { recursive: true, force: true });
}
