import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import * as z from 'zod';
import { collectNames, commandDefiner } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { Agent } from '@/lib/engine/mounts/manifest';
import { AGENTS } from '@/lib/engine/workspace/schema';
import { listMounts } from '@/lib/operations/mounts/list';
import { holdMounts, mountTask, saveMount } from '@/lib/operations/mounts/mount';
import { unmountTask } from '@/lib/operations/mounts/unmount';
import { isDeckError } from '@/lib/system/errors';
import { decodeText } from '@/lib/system/files';
import { unknownName } from '@/lib/system/nearest';
import { listOf } from '@/lib/system/words';
import { renderMount, renderMounts, renderSave, renderUnmount } from '@/lib/text/mounts';

type Flags = JsonFlag & { task?: string; dryRun?: boolean };
type MountFlags = Flags & { repos?: string[]; expand: boolean; agent?: string[]; brief?: string };

export function register(program: Command, terminal: Terminal): void {
  const define = commandDefiner(program);
  const ofTask = (command: Command): Command =>
    command
      .option('--task <id>', 'the task; by default, this session')
      .option('--dry-run', 'show what would happen, and change nothing');

  ofTask(
    define(
      'mount',
      "copy the team's rules, skills and a brief to where agents read them; again, to refresh",
      'deck mount --task SHOP-12 --repos schema',
      'deck brief --task SHOP-12 | deck mount --task SHOP-12 --agent claude,codex --brief -',
    ),
  )
    .option('--repos <names...>', 'start from these; by default, the scope or the registry', collectNames)
    .option('--no-expand', 'leave out what they impact or are coupled with')
    .option('--agent <names...>', `whom to write for: ${AGENTS.join(', ')}`, collectNames)
    .option('--brief <text>', 'what the task is about; "-" reads it from stdin')
    .action(async (flags: MountFlags) => {
      const { task, repos, expand, dryRun: dry_run } = flags;
      const agents = flags.agent?.map(agentNamed);
      const brief = flags.brief === '-' ? decodeText(await buffer(process.stdin), 'stdin') : flags.brief;
      terminal.report(
        flags,
        await terminal.call(mountTask, { task, repos, expand, agents, brief, dry_run }),
        renderMount,
      );
    });

  ofTask(
    define('save', 'carry edited and new files of a mount back into their packs', 'deck save --task SHOP-12 --dry-run'),
  ).action(
    terminal.run(saveMount, renderSave, { failsIf: ({ files }) => files.some(({ state }) => state === 'conflict') }),
  );

  ofTask(define('unmount', 'take away what a mount placed; edited files stay', 'deck unmount --task SHOP-12'))
    .option('--session', "let go as this agent's session, and unmount what nobody else holds (the end hook)")
    .option('--all', 'every task')
    .action(async (flags: Flags & { session?: boolean; all?: boolean }) => {
      const { task, session, all, dryRun: dry_run } = flags;
      const hooked = session ? await readHookInput() : {};
      const done = terminal.call(unmountTask, { task, session, all, dry_run, ...hooked });
      const result = session ? await nullOutsideWorkspace(done) : await done;
      if (result) terminal.report(flags, result, renderUnmount);
    });

  define('hold', "keep this terminal's mounts while an agent's session lasts (the start hook)", 'deck hold').action(
    async (flags: JsonFlag) => {
      const { session_id } = await readHookInput();
      const result = await nullOutsideWorkspace(terminal.call(holdMounts, { session_id }));
      // These words reach the agent's context.
      if (result)
        terminal.report(flags, result, ({ held }) =>
          held.length > 0
            ? `deck has mounted the team's rules for ${listOf(held)}. Begin with "deck brief --task ID".`
            : [],
        );
    },
  );

  define('mounts', 'list what is mounted, and how it differs from the packs', 'deck mounts').action(
    terminal.run(listMounts, (mounts) => renderMounts(mounts, terminal.context.knowledge.location.root)),
  );
}

function agentNamed(name: string): Agent {
  const agent = AGENTS.find((each) => each === name);
  if (!agent) throw unknownName('agent', name, AGENTS);
  return agent;
}

/** The hooks run in every session, also in projects that have never seen deck. */
const nullOutsideWorkspace = <T>(work: Promise<T>): Promise<T | null> =>
  work.catch((error: unknown) => {
    if (isDeckError(error) && error.code === 'no_workspace') return null;
    throw error;
  });

const hookSchema = z.object({ session_id: z.string().optional(), reason: z.string().optional() });
// A host writes a hook's input as it starts it. Any other caller may leave stdin open for ever.
const WAIT_MS = 250;

/** What an agent's host passes to a hook on stdin; nothing when the command was started in another way. */
async function readHookInput(): Promise<z.infer<typeof hookSchema>> {
  const { stdin } = process;
  if (stdin.isTTY) return {};
  let said = '';
  await new Promise<void>((resolve) => {
    // Only after a turn of the loop, so that input which is there is read on a busy machine too.
    const timer = setTimeout(() => setImmediate(resolve), WAIT_MS);
    stdin.setEncoding('utf8').on('data', (chunk) => {
      said += chunk;
    });
    stdin.once('end', () => {
      clearTimeout(timer);
      resolve();
    });
  });
  stdin.destroy();
  try {
    return hookSchema.parse(JSON.parse(said));
  } catch {
    return {};
  }
}
