import { writeFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { type Adapter, jsonOr, modelFlag, runProgram } from './adapter';

const READING = ['read_file', 'glob', 'grep_search', 'list_directory'];
const EDITING = ['write_file', 'replace'];

const tokensSchema = z.object({ prompt: z.number(), candidates: z.number(), cached: z.number().default(0) });
const replySchema = z.object({
  response: z.string().nullish(),
  error: z.object({ message: z.string() }).nullish(),
  stats: z
    .object({ models: z.record(z.string(), z.object({ tokens: tokensSchema })) })
    .optional()
    .catch(undefined),
});

const rule = (tool: string, decision: string, priority: number): string =>
  `[[rule]]\ntoolName = "${tool}"\ndecision = "${decision}"\npriority = ${priority}\n`;

export const gemini: Adapter = async (request) => {
  const { executor, mayEdit, scratch } = request;
  // Not `--approval-mode plan`: when headless, the model may leave that mode and then has every tool.
  const policy = path.join(scratch, 'policy.toml');
  const allowed = [...READING, ...(mayEdit ? EDITING : [])];
  writeFileSync(policy, [rule('*', 'deny', 900), ...allowed.map((tool) => rule(tool, 'allow', 950))].join('\n'));
  const argv = [
    // It adds stdin to this, which keeps the brief out of the list of processes.
    ...[executor.program, '-p', 'Do what the text on stdin asks.'],
    ...['--output-format', 'json', '--policy', policy, '--skip-trust'],
    ...modelFlag(executor),
  ];
  const { stdout, stderr, raw, fault } = await runProgram(argv, request);
  const reply = replySchema.safeParse(jsonOr(stdout) ?? jsonOr(stderr.split('[ERROR] ').at(-1) ?? '')).data;
  const tokens = Object.values(reply?.stats?.models ?? {}).map(({ tokens }) => tokens);
  const sum = (key: keyof z.infer<typeof tokensSchema>): number => tokens.reduce((total, each) => total + each[key], 0);
  return {
    raw,
    text: reply?.response ?? null,
    error: reply?.error?.message ?? fault,
    usage:
      tokens.length > 0
        ? { input: sum('prompt'), output: sum('candidates'), cache_read: sum('cached'), usd: null }
        : null,
  };
};
