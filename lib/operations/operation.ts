import type * as z from 'zod';
import type { Wording } from '@/lib/engine/activity/wording';
import { DeckError } from '@/lib/system/errors';
import type { Api } from './api';
import type { Context } from './context';
import type { Role } from './roles';

export interface AuditNote {
  subject: string;
  task?: string | null | undefined;
  onBehalfOf?: string | null | undefined;
  detail?: Record<string, unknown>;
}

type ApiOf<Input, Output> = NoInfer<Api<z.input<Input>, z.output<Output>>>;

/** One use case. Every surface reaches it through `call`. */
export interface Operation<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  /** `subject.verb` */
  name: string;
  summary: string;
  roles: readonly Role[];
  /** Unless every role may call it: the end of "The role may not …". */
  action?: string;
  /** In the caller's checkout, or where the records are. */
  runs: 'checkout' | 'records';
  input: Input;
  output: Output;
  api?: ApiOf<Input, Output> | ApiOf<Input, Output>[];
  /** A form of the dashboard may send it, with fields that are named after its input. */
  form?: true;
  /** Where its `task` is left out, `call` fills in the caller's current one; with `if mounted`, else the session's. */
  takesCurrentTask?: true | 'if mounted';
  /** Its input grows with the workspace, so a request for it may be larger than others. */
  upload?: true;
  /** The task that has to exist. `call` refuses one that nothing knows. */
  needsTask?(input: z.output<Input>): string | undefined;
  /** For an operation that changes something. It must hold no secret. */
  audit?: {
    /** What is about to happen; null when this call changes nothing, as in a dry run. */
    intent(input: z.output<Input>, context: Context): AuditNote | null;
    /** What happened, read back. */
    outcome?(output: z.output<Output>): Record<string, unknown>;
  };
  /** How the audit trail tells of it. */
  wording?: Wording;
  /** With a team server: it is stored here, then sent, and may wait. Names the record that it is part of; null sends nothing. */
  outboxLabel?(input: z.output<Input>): string | null;
  /** With a team server: sent twice it does no more than once, so a pipeline repeats it when the answer is lost. */
  repeatable?: true;
  /** With a team server: what the caller's machine must report before the server decides. */
  reportFirst?(context: Context, input: z.output<Input>): Promise<void>;
  /** For a read: what its offline copy is kept under, where that is less than the whole input. */
  copyKey?(input: z.output<Input>): string;
  run(context: Context, input: z.output<Input>): z.input<Output> | Promise<z.input<Output>>;
}

export function defineOperation<Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return operation;
}

export type OutputOf<O extends { output: z.ZodType }> = z.output<O['output']>;

export function requireRole({ roles, action = 'do this' }: Pick<Operation, 'roles' | 'action'>, role: Role): void {
  if (roles.includes(role)) return;
  const next = `Ask someone with one of these roles: ${roles.join(', ')}.`;
  throw new DeckError('forbidden', `The role "${role}" may not ${action}.`, next);
}

/** The operations among what some modules export. */
export function operationsIn(modules: readonly object[]): Operation[] {
  const isOperation = (value: unknown): value is Operation =>
    value instanceof Object && 'runs' in value && 'run' in value;
  return [...new Set(modules.flatMap(Object.values).filter(isOperation))];
}
