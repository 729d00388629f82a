import { stripVTControlCharacters } from 'node:util';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { type Context, createContext, type Progress } from '@/lib/operations/context';
import { asAgent } from '@/lib/operations/roles';
import type { Team } from '@/lib/services/team';
import { explainSystemError, isDeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { VERSION } from '@/lib/system/package';
import { formatProblem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { flushOutbox, offlineWarnings } from '@/lib/text/team';
import type { Tool } from './tool';

const INSTRUCTIONS = `deck knows what a change reaches, what the team decided, and how far the change was verified.
Begin a task with "brief", and end it with "bundle". Report its verdict as it stands: a gate that did not run has not passed.
You act as an agent. You may ask; only a person answers, approves, accepts, waives or forces.`;

/** Whoever the caller is, the tools act as their agent. */
export function createServer(tools: readonly Tool[], caller: Context): McpServer {
  const server = new McpServer(
    { name: 'deck', version: VERSION },
    { instructions: INSTRUCTIONS, maxToolInputElements: LIMITS.toolInputValues },
  );
  const actor = asAgent(caller.actor);
  for (const tool of tools) {
    const { name, description, effect, input: inputSchema } = tool;
    const annotations = { readOnlyHint: effect === 'reads', destructiveHint: effect === 'runs' };
    server.registerTool(name, { description, inputSchema, annotations }, (input, request) => {
      const progressToken = request._meta?.progressToken;
      let progress = 0;
      const onProgress = ({ step, state }: Progress): void => {
        if (progressToken === undefined) return;
        const params = { progressToken, progress: ++progress, message: state === 'note' ? step : `${step}: ${state}` };
        // A client that has left needs no progress.
        request.sendNotification({ method: 'notifications/progress', params }).catch(() => {});
      };
      const signal = AbortSignal.any([request.signal, caller.signal ?? []].flat());
      // A context remembers the files that it has read, so each call has its own.
      const context = { ...createContext(caller.env, actor), remote: caller.remote ?? false, signal, onProgress };
      return answer(tool, context, input);
    });
  }
  return server;
}

/** Warnings are part of the answer: an agent never sees stderr. */
async function answer(tool: Tool, context: Context, input: Record<string, unknown>): Promise<CallToolResult> {
  let team = null as Team | null;
  const findTeam = (): Team | null => {
    team = context.team();
    return team;
  };
  const { lines, isError } = await tool.run({ ...context, team: findTeam }, input).then(
    (lines) => ({ lines, isError: false }),
    (error: unknown) => ({ lines: [refusal(error)], isError: true }),
  );
  const problems = [
    ...context.knowledge.warnings,
    ...(team ? [...offlineWarnings(team), ...(await flushOutbox(context, team))] : []),
  ];
  const warnings = unique(problems.map((problem) => `Warning: ${formatProblem(problem)}`));
  return { content: [{ type: 'text', text: stripVTControlCharacters([...lines, ...warnings].join('\n')) }], isError };
}

function refusal(thrown: unknown): string {
  const error = explainSystemError(thrown);
  if (isDeckError(error)) return formatProblem(error);
  console.error(error);
  return "deck ran into a fault of its own. The server's stderr has the details. Please report them.";
}
