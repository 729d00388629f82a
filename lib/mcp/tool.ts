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

export const confirms = (toggle: string): string =>
  `Confirms it where ${toggle} is "ask". Give it only once the person has agreed.`;

/** Fields of an operation's input, each with what a model has to know of it. The others stay closed. */
export function pick<Shape extends Record<string, z.ZodType>, Key extends keyof Shape & string>(
  { input }: { input: { shape: Shape } },
  descriptions: Record<Key, string>,
): Pick<Shape, Key> {
  const fields = Object.entries<string>(descriptions).map(([key, text]) => [key, input.shape[key]?.describe(text)]);
  return Object.fromEntries(fields);
}
