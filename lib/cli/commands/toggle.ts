import type { Command } from 'commander';
import { example, subcommandDefiner } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { getToggle } from '@/lib/operations/toggles/get';
import {
  renderChosen,
  renderExplanation,
  renderHistory,
  renderPreview,
  renderProfiles,
  renderToggles,
  renderValidation,
} from '@/lib/text/toggles';

interface WriteFlags extends JsonFlag {
  at?: string;
  team?: boolean;
  why?: string;
  dryRun?: boolean;
}

const AT = 'task (the default), workspace, scope:NAME, repo:NAME or a bare name';
const TEAM = "write the team's choices.yaml; the default layer is then the workspace";

const DRY_RUN = "show the file's diff and the gates that would start or stop, and write nothing";

export function register(program: Command, terminal: Terminal): void {
  const toggle = program
    .command('toggle')
    .description('read and record decisions')
    .option('--repo <name>', 'resolve for this repository (default: the one you are in)')
    .option('--session <id>', "use this session's choices")
    .option('--task <id>', "use this task's choices, above the session's")
    .enablePositionalOptions(false)
    .addHelpText('after', example('deck toggle --repo orders explain unit_tests'));
  const define = subcommandDefiner(toggle);
  const toggleContext = (): { repo?: string; session?: string; task?: string } => toggle.opts();

  toggle
    .command('list')
    .description('show every toggle with its value and the layer that decided it')
    .option('--stage <stage>', 'only the toggles of one stage')
    .option('--group <group>', 'only the toggles of one group')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck toggle list --stage verify'))
    .action(async (flags: JsonFlag & { stage?: string; group?: string }) => {
      const { listToggles } = await import('@/lib/operations/toggles/list');
      terminal.report(flags, await terminal.call(listToggles, { ...toggleContext(), ...flags }), renderToggles);
    });

  define('get <id>', 'print one value', 'get gate_level').action(async (id: string, flags: JsonFlag) => {
    terminal.report(flags, await terminal.call(getToggle, { ...toggleContext(), id }), ({ value }) => value);
  });

  define(
    'explain <id>',
    'show why a toggle exists, why it has its value, and all seven layers',
    'explain gate_level',
  ).action(async (id: string, flags: JsonFlag) => {
    const { explainToggle } = await import('@/lib/operations/toggles/explain');
    terminal.report(flags, await terminal.call(explainToggle, { ...toggleContext(), id }), renderExplanation);
  });

  /** Sets a value, or withdraws it when it is null. */
  async function write(id: string, value: string | null, { dryRun, why, ...flags }: WriteFlags): Promise<void> {
    const target = { ...toggleContext(), ...flags };
    if (dryRun) {
      const { previewChoices } = await import('@/lib/operations/toggles/batch');
      terminal.report(
        flags,
        await terminal.call(previewChoices, { ...target, changes: [{ id, value, why }] }),
        renderPreview,
      );
    } else if (value === null) {
      const { unsetToggle } = await import('@/lib/operations/toggles/set');
      terminal.report(flags, await terminal.call(unsetToggle, { ...target, id, why }), renderChosen);
    } else {
      const { setToggle } = await import('@/lib/operations/toggles/set');
      terminal.report(flags, await terminal.call(setToggle, { ...target, id, value, why }), renderChosen);
    }
  }

  toggle
    .command('set <id> <value>')
    .description('record a value')
    .option('--at <layer>', AT)
    .option('--team', TEAM)
    .option('--why <text>', 'the reason for this value')
    .option('--dry-run', DRY_RUN)
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck toggle set unit_tests required --at repo:orders --team --why "It moves money"'))
    .action((id: string, value: string, flags: WriteFlags) => write(id, value, flags));

  toggle
    .command('unset <id>')
    .description('withdraw a value and its reason')
    .option('--at <layer>', AT)
    .option('--team', TEAM)
    .option('--why <text>', 'the reason for withdrawing it, for the history')
    .option('--dry-run', DRY_RUN)
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck toggle unset unit_tests --at repo:orders'))
    .action((id: string, flags: WriteFlags) => write(id, null, flags));

  toggle
    .command('profile [name]')
    .description('list the profiles, or apply one')
    .option('--at <layer>', 'workspace (the default), task, scope:NAME or a bare name')
    .option('--team', "write the team's choices.yaml")
    .option('--why <text>', 'the reason for this profile')
    .option('--dry-run', DRY_RUN)
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck toggle profile hotfix --at task --why "Checkout is down"'))
    .action(async (name: string | undefined, flags: WriteFlags) => {
      if (name !== undefined) return write('profile', name, { at: 'workspace', ...flags });
      const { listProfiles } = await import('@/lib/operations/toggles/list');
      terminal.report(flags, await terminal.call(listProfiles, toggleContext()), renderProfiles);
    });

  toggle
    .command('ask-plan')
    .description('print the questions to ask at one stage, as JSON')
    .requiredOption('--stage <stage>', 'plan, implement, verify, deliver or a stage of a pack')
    .option('--files [path...]', 'the files that the change touches')
    .option('--json', 'print JSON, as it does anyway')
    .addHelpText('after', example('deck toggle ask-plan --stage plan --files db/migrations/0042.sql'))
    .action(async ({ stage, files }: { stage: string; files?: string[] | true }) => {
      const { askPlan } = await import('@/lib/operations/toggles/ask-plan');
      const plan = await terminal.call(askPlan, { ...toggleContext(), stage, files: files === true ? [] : files });
      terminal.print(JSON.stringify(plan, null, 2));
    });

  toggle
    .command('validate')
    .description('check the catalog, the profiles and the recorded choices')
    .option('--strict', 'fail on warnings too')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck toggle validate --strict'))
    .action(async (flags: JsonFlag & { strict?: boolean }) => {
      const { checkToggles } = await import('@/lib/operations/toggles/list');
      const result = await terminal.call(checkToggles, flags);
      terminal.report(flags, result, renderValidation);
      terminal.failIf(!result.ok);
    });

  toggle
    .command('history [id]')
    .description('show who changed which choice, when and why')
    .option('--limit <count>', 'how many changes to show (default: 20)', Number)
    .option('--before <change>', 'only changes older than this one', Number)
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck toggle history unit_tests'))
    .action(async (id: string | undefined, flags: JsonFlag & { limit?: number; before?: number }) => {
      const { toggleHistory } = await import('@/lib/operations/toggles/history');
      const history = await terminal.call(toggleHistory, { ...flags, id });
      // A slip in the name must not read as a toggle that nobody changed.
      const { explainToggle } = await import('@/lib/operations/toggles/explain');
      if (id !== undefined && history.changes.length === 0)
        await terminal.call(explainToggle, { ...toggleContext(), id });
      terminal.report(flags, history, renderHistory);
    });

  define('revert <id> <change>', 'put back what a change in the history replaced', 'revert unit_tests 42').action(
    async (id: string, change: string, flags: JsonFlag) => {
      const { revertToggle } = await import('@/lib/operations/toggles/history');
      terminal.report(flags, await terminal.call(revertToggle, { id, change: Number(change) }), renderChosen);
    },
  );
}
