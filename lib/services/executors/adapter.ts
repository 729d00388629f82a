import type { Executor } from '@/lib/engine/advisors/executors';
import type { Usage } from '@/lib/engine/advisors/run';
import type { Environment } from '@/lib/system/environment';

export interface Order {
  executor: Executor;
  /** Its `cwd` is the folder that the executor runs in. */
  env: Environment;
  /** An empty folder for the adapter's own files. */
  scratch: string;
  prompt: string;
  /** Draft-07. */
  schema: Record<string, unknown> | undefined;
  mayEdit: boolean;
  budget: number;
  /** Folders outside `cwd` that it may read. */
  alsoReads: readonly string[];
  signal: AbortSignal;
  /** Hears what it looks at. Never a source of the result. */
  onLook: ((tool: string, what: string) => void) | undefined;
}

export interface Said {
  /** All that came back. */
  raw: string;
  text: string | null;
  error: string | null;
  usage: Omit<Usage, 'estimated'> | null;
  session?: string | undefined;
  denials?: number;
}

export type Adapter = (order: Order) => Promise<Said>;

export function jsonOr(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const modelFlag = ({ model }: Executor): string[] => (model ? [`--model=${model}`] : []);
