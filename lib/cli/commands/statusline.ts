import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import type { Command } from 'commander';
import * as z from 'zod';
import { example } from '@/lib/cli/format';
import { fitRows, type Row, statusRows } from '@/lib/cli/render/statusline';
import type { Terminal } from '@/lib/cli/terminal';
import { call } from '@/lib/operations/call';
import { type Context, createContext } from '@/lib/operations/context';
import { sampleHost, showStatus } from '@/lib/operations/cost/status';
import { isDeckError, messageOf } from '@/lib/system/errors';
import { objectIn } from '@/lib/system/json-lines';
import { valueAt } from '@/lib/system/yaml-read';

const SETTINGS = { statusLine: { type: 'command', command: 'deck statusline' } };
const DEMO = { context_window: { used_percentage: 42 } };

interface Flags {
  settings?: boolean;
  demo?: boolean;
  color: boolean;
}

export function register(program: Command, terminal: Terminal): void {
  program
    .command('statusline')
    .description("show the workspace and its decisions in Claude Code's status line")
    .option('--settings', "print what to add to Claude Code's settings.json")
    .option('--demo', 'show it without a session')
    .option('--no-color', 'print plain text')
    .addHelpText('after', example('deck statusline --demo'))
    .action(async (flags: Flags) => {
      if (flags.settings) return terminal.print(JSON.stringify(SETTINGS, null, 2));
      const session = flags.demo ? DEMO : isatty(0) ? null : objectIn(await text(process.stdin).catch(() => ''));
      const { env, actor } = terminal.context;
      const cwd = textAt(session, 'workspace.current_dir') ?? textAt(session, 'cwd') ?? env.cwd;
      const rows = await rowsFor(createContext({ ...env, cwd }, actor), session);
      // The host shows colours, though it reads through a pipe.
      terminal.print(fitRows(rows, Number(env.vars.COLUMNS), flags.color && !env.vars.NO_COLOR));
    });
}

// Each of the host's keys may be absent, or change its shape, without harm to the others.
const textAt = (session: unknown, keys: string): string | undefined =>
  z
    .string()
    .min(1)
    .safeParse(valueAt(session, keys.split('.'))).data;
const numberAt = (session: unknown, keys: string): number | null =>
  z.number().safeParse(valueAt(session, keys.split('.'))).data ?? null;

/** Never fails: the host shows nothing of a command that does. */
async function rowsFor(context: Context, session: unknown): Promise<Row[]> {
  const [id, usd] = [textAt(session, 'session_id'), numberAt(session, 'cost.total_cost_usd')];
  if (id && usd !== null) {
    const sample = {
      session: id,
      usd,
      input: numberAt(session, 'context_window.total_input_tokens'),
      output: numberAt(session, 'context_window.total_output_tokens'),
      lines_added: numberAt(session, 'cost.total_lines_added'),
      lines_removed: numberAt(session, 'cost.total_lines_removed'),
    };
    // Without samples, `deck cost` gives no figure of the host's, so nothing wrong is shown.
    await call(sampleHost, context, sample).catch(() => {});
  }
  const status = await call(showStatus, context, {}).catch((error: unknown) =>
    isDeckError(error) && error.code === 'no_workspace' ? 'no workspace' : `run "deck doctor": ${messageOf(error)}`,
  );
  return statusRows(status, numberAt(session, 'context_window.used_percentage'));
}
