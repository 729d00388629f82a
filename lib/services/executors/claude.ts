import * as z from 'zod';
import { type Adapter, jsonOr, modelFlag, runProgram } from './adapter';

const count = z.number().nullish();
const resultSchema = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().optional(),
  structured_output: z.unknown().optional(),
  errors: z.array(z.string()).default([]),
  total_cost_usd: count,
  session_id: z.string().optional(),
  permission_denials: z.array(z.unknown()).default([]),
  usage: z
    .object({
      input_tokens: count,
      output_tokens: count,
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
    })
    .nullish(),
});
const toolUseSchema = z.object({
  name: z.string(),
  input: z.object({ file_path: z.string().optional(), pattern: z.string().optional() }),
});
const turnSchema = z.object({ message: z.object({ content: z.array(toolUseSchema.nullable().catch(null)) }) });

export const claude: Adapter = async (request) => {
  const { executor, schema, mayEdit, budget, alsoReads, onToolUse } = request;
  const argv = [
    ...[executor.program, '-p'],
    // `--tools` restricts; `--allowedTools` would only approve beforehand.
    ...['--tools', mayEdit ? 'Read,Grep,Glob,Edit,Write' : 'Read,Grep,Glob'],
    ...['--disallowedTools', 'mcp__*', '--strict-mcp-config'],
    ...['--permission-mode', mayEdit ? 'acceptEdits' : 'dontAsk'],
    // Without these, a repository's own hooks would run.
    ...['--setting-sources', 'user', '--settings', '{"disableAllHooks":true}'],
    ...['--max-budget-usd', budget.toFixed(2), '--no-session-persistence'],
    ...['--output-format', ...(onToolUse ? ['stream-json', '--verbose'] : ['json'])],
    ...(schema ? ['--json-schema', JSON.stringify(schema)] : []),
    ...alsoReads.flatMap((dir) => ['--add-dir', dir]),
    ...modelFlag(executor),
  ];
  const { stdout, raw, fault } = await runProgram(argv, request, (line) => {
    for (const use of turnSchema.safeParse(jsonOr(line)).data?.message.content ?? []) {
      const what = use?.input.file_path ?? use?.input.pattern;
      if (use && what) onToolUse?.(use.name, what);
    }
  });
  const result = (onToolUse ? stdout.split('\n') : [stdout])
    .flatMap((line) => resultSchema.safeParse(jsonOr(line)).data ?? [])
    .at(-1);
  if (!result) return { raw, text: null, error: fault, usage: null };
  const { subtype, is_error, structured_output, usage } = result;
  const isSuccess = subtype === 'success' && !is_error;
  return {
    raw,
    text: (schema ? JSON.stringify(structured_output ?? undefined) : result.result) ?? null,
    error: isSuccess
      ? null
      : [subtype === 'success' ? [] : subtype, result.errors, result.result ?? []].flat().join(': ') ||
        'it reported an error',
    usage: usage
      ? {
          input: (usage.input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0),
          output: usage.output_tokens ?? 0,
          cache_read: usage.cache_read_input_tokens ?? 0,
          usd: result.total_cost_usd ?? null,
        }
      : null,
    session: result.session_id,
    denials: result.permission_denials.length,
  };
};
