import { fstatSync, readFileSync } from 'node:fs';
import { logHostSample } from '@/lib/engine/cost/host-log';
import type { Environment } from '@/lib/system/environment';
import { parseObject } from '@/lib/system/json-lines';
import { currentReading, ifPossible } from './cache';
import { fitRows, statusRows } from './rows';

/** What the host sends on stdin. Each key may be absent, or change its shape, without harm to the others. */
export interface HostSession {
  session_id?: unknown;
  cwd?: unknown;
  workspace?: { current_dir?: unknown };
  cost?: Record<string, unknown>;
  context_window?: Record<string, unknown>;
}

// Not zod: loading it takes longer than all the rest.
const textOf = (value: unknown): string | null => (typeof value === 'string' && value ? value : null);
const numberOf = (value: unknown): number | null => (typeof value === 'number' && value >= 0 ? value : null);

export const readHostSession = (): HostSession =>
  (fstatSync(0).isCharacterDevice() ? null : ifPossible(() => parseObject(readFileSync(0, 'utf8')))) ?? {};

export async function drawStatusLine(env: Environment, host: HostSession, colour: boolean): Promise<string[]> {
  const cwd = textOf(host.workspace?.current_dir) ?? textOf(host.cwd) ?? env.cwd;
  const { status, stateDir } = await currentReading({ ...env, cwd });
  const [session, usd] = [textOf(host.session_id), numberOf(host.cost?.total_cost_usd)];
  if (stateDir && session && usd !== null) {
    const sample = {
      session,
      usd,
      input: numberOf(host.context_window?.total_input_tokens),
      output: numberOf(host.context_window?.total_output_tokens),
      lines_added: numberOf(host.cost?.total_lines_added),
      lines_removed: numberOf(host.cost?.total_lines_removed),
    };
    ifPossible(() => logHostSample(stateDir, sample));
  }
  const rows = statusRows(status, numberOf(host.context_window?.used_percentage));
  // The host shows colours, though it reads through a pipe.
  return fitRows(rows, Number(env.vars.COLUMNS), colour && !env.vars.NO_COLOR);
}
