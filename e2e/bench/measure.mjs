import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

export const DECK = [process.execPath, path.join(import.meta.dirname, '..', '..', 'bin', 'deck.cjs')];

/** Whole numbers below `most`, the same ones on every run. */
export function seeded(seed = 1) {
  let state = seed;
  return (most) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % most;
  };
}

export function write(file, text) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, typeof text === 'string' ? text : JSON.stringify(text));
}

/** Runs a command and returns what it printed. A command that fails was not measured, so it stops the part. */
export function run([program, ...args], { cwd, env, input, exits = [0] }) {
  const done = spawnSync(program, args, { cwd, env, input, encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (exits.includes(done.status)) return done.stdout;
  const said = done.error?.message ?? `${done.stdout.slice(-1000)}${done.stderr.slice(-1000)}`;
  throw new Error(`${[program, ...args].join(' ')} exited with ${done.status}:\n${said}`);
}

/**
 * The median milliseconds of each contender. They take turns, so that all meet the same load, after one
 * round that does not count. A contender is a function, or `{ before, work }` to keep a step off the clock.
 */
export function inTurns(rounds, contenders) {
  const entries = Object.entries(contenders).map(([name, each]) => ({ name, work: each, ...each, times: [] }));
  for (let round = 0; round <= rounds; round++) {
    for (const { before, work, times } of entries) {
      before?.(round);
      const start = performance.now();
      work(round);
      if (round > 0) times.push(performance.now() - start);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, times.sort((a, b) => a - b)[rounds >> 1]]));
}

const ms = (time) => `${Math.round(time).toLocaleString('en-US')} ms`;

/** A row that holds one time against another. Without `most` it is only reported. */
export function ratioRow(work, time, peer, peerTime, most) {
  const ratio = time / peerTime;
  const measured = `${ratio.toFixed(2)} ×: ${ms(time)} beside ${ms(peerTime)}`;
  return most ? row(work, measured, `${most} × ${peer}`, ratio <= most) : row(work, measured, `none; beside ${peer}`);
}

export const MISSED = '**missed**';

/** A line of the table. */
export const row = (work, measured, target, isMet) =>
  `| ${work} | ${measured} | ${target} | ${isMet === undefined ? '' : isMet ? 'met' : MISSED} |`;
