import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { PACKAGE_ROOT } from './sandbox';

const TOOLS = ['claude', 'codex', 'gemini'];

export const position = (conclusion, more = {}) => ({
  ...{ conclusion, confidence: 'medium', assumptions: [], risks: [], disagreements: [] },
  claims: [{ claim: `${conclusion} is enough`, evidence: 'pay.ts:3' }],
  ...more,
});

export const ruling = (conclusion, more = {}) => ({
  ...{ conclusion, confidence: 'high', criteria_met: false, agreements: ['No order may be lost'] },
  ...{ disagreements: [], risks: [], open_questions: [], verification: ['Kill the worker under load'] },
  ...more,
});

export const dispute = (topic, more = {}) => ({
  ...{ topic, material: true, documented: false, ...more },
  positions: [
    { advisor: 'A', stance: 'Queue, as Codex said' },
    { advisor: 'B', stance: 'Poll' },
  ],
});

/**
 * Puts fakes of all three CLIs first on the sandbox's PATH, so that no real one can be reached, and declares those that
 * have a script. A script lists its answers in turn; `{ does: { error, hang, after, reads, writes, say } }` does more.
 */
export function fakeModels(box, scripts, executors = Object.keys(scripts).map((name) => ({ name, adapter: name }))) {
  const dir = box.path('../models');
  box.write({ '../models/script.json': JSON.stringify(scripts), '.deck/executors.yaml': stringify({ executors }) });
  for (const tool of TOOLS) {
    const line = `exec "${process.execPath}" "${join(PACKAGE_ROOT, 'e2e/fakes/model-cli.cjs')}" "${dir}" ${tool} "$@"`;
    box.write({ [`../models/${tool}`]: `#!/bin/sh\n${line}\n` });
    chmodSync(join(dir, tool), 0o755);
  }
  box.vars.PATH = `${dir}:${box.vars.PATH}`;
  const callsOf = (tool) =>
    box.exists(`../models/${tool}.jsonl`)
      ? box
          .read(`../models/${tool}.jsonl`)
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      : [];
  return { callsOf, called: () => TOOLS.filter((tool) => callsOf(tool).length > 0) };
}
