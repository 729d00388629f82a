import { writeFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { type Adapter, jsonOr, modelFlag, runProgram } from './adapter';

const eventSchema = z.object({
  type: z.string(),
  message: z.string().optional(),
  error: z.object({ message: z.string() }).optional(),
  item: z.object({ type: z.string(), text: z.string().optional(), command: z.string().optional() }).optional(),
  usage: z
    .object({ input_tokens: z.number(), cached_input_tokens: z.number().default(0), output_tokens: z.number() })
    .optional(),
});

export const codex: Adapter = async (request) => {
  const { executor, schema, mayEdit, scratch, onToolUse } = request;
  const schemaFile = path.join(scratch, 'schema.json');
  // It takes only schemas that name all their keys. Any other is in the prompt alone.
  const isStrict = schema !== undefined && !JSON.stringify(schema).includes('"propertyNames"');
  if (isStrict) writeFileSync(schemaFile, JSON.stringify(schema));
  const argv = [
    ...[executor.program, 'exec', '--sandbox', mayEdit ? 'workspace-write' : 'read-only'],
    // The sandbox governs only shell commands, so the user's MCP servers are left out with their config.
    ...['--ignore-user-config', '--json', '--ephemeral', '--skip-git-repo-check'],
    ...(isStrict ? ['--output-schema', schemaFile] : []),
    ...modelFlag(executor),
    '-',
  ];
  const events: z.infer<typeof eventSchema>[] = [];
  const { raw, fault } = await runProgram(argv, request, (line) => {
    const event = eventSchema.safeParse(jsonOr(line)).data;
    if (event) events.push(event);
    if (event?.type === 'item.started' && event.item?.command) onToolUse?.('Run', event.item.command);
  });
  const answer = events.findLast(({ type, item }) => type === 'item.completed' && item?.type === 'agent_message');
  // An `error` on the way, such as a lost connection, does not count once the turn has completed.
  const end = events.findLast(({ type }) => ['turn.completed', 'turn.failed', 'error'].includes(type));
  const usage = end?.usage;
  return {
    raw,
    text: answer?.item?.text ?? null,
    error: end?.error?.message ?? end?.message ?? fault ?? (end ? null : 'its turn did not complete'),
    usage: usage
      ? { input: usage.input_tokens, output: usage.output_tokens, cache_read: usage.cached_input_tokens, usd: null }
      : null,
  };
};
