import * as z from 'zod';
import type { Context } from '@/lib/operations/context';

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  /** For a model: when to use it, and what it will not do. */
  description: string;
  /** `runs`: the team's own commands, whose effects deck cannot vouch for. */
  effect: 'reads' | 'writes' | 'runs';
  /** Strict, so that a flag which a tool lacks, such as `force`, is refused and not dropped. */
  input: Input;
  /** Calls an operation, and words its answer as the CLI does. */
  run(context: Context, input: z.output<Input>): Promise<string[]>;
}

export const defineTool = <Input extends z.ZodObject>(tool: Tool<Input>): Tool => tool;

/** Always asked for: an agent's MCP server and its shell need not share a session id. */
export const task = z.string().describe("The task's id, such as SHOP-4.");

export const repos = z.array(z.string()).optional();
