import type { Command } from 'commander';
import { example } from '@/lib/cli/format';
import { renderChosen, renderExplanation, renderToggles } from '@/lib/cli/render/toggles';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { explainToggle } from '@/lib/operations/toggles/explain';
import { getToggle } from '@/lib/operations/toggles/get';
import { listToggles } from '@/lib/operations/toggles/list';

interface PlaceFlags extends JsonFlag {
  at?: string;
  team?: boolean;
}

const AT = 'task (the default), workspace, scope:NAME, repo:NAME or a bare name';
const TEAM = "write the team's choices.yaml; the default layer is then the workspace";

export function register(program: Command, terminal: Terminal): void {
  const toggle = program
    .command('toggle')
    .description('read and record decisions')
    .option('--repo <name>', 'resolve for this repository (default: the one you are in)')
    .option('--session <id>', "use this session's choices")
    .option('--task <id>', "use this task's choices, above the session's")
    .enablePositionalOptions(false)
    .addHelpText('after', example('deck toggle --repo orders explain unit_tests'));
  const viewpoint = (): { repo?: string; session?: string; task?: string } => toggle.opts();

  toggle
    .command('list')
    .description('show every toggle with its value and the layer that decided it')
    .option('--stage <stage>', 'only the toggles of one stage')
    .option('--group <group>', 'only the toggles of one group')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck toggle list --stage verify'))
    .action(async (flags: JsonFlag & { stage?: string; group?: string }) => {
      terminal.report(flags, await terminal.call(listToggles, { ...viewpoint(), ...flags }), renderToggles);
    });

  toggle
    .command('get <id>')
    .description('print one value')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck toggle get gate_level'))
    .action(async (id: string, flags: JsonFlag) => {
      terminal.report(flags, await terminal.call(getToggle, { ...viewpoint(), id }), ({ value }) => value);
    });

  toggle
    .command('explain <id>')
    .description('show why a toggle exists, why it has its value, and all seven layers')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck toggle explain gate_level'))
    .action(async (id: string, flags: JsonFlag) => {
      terminal.report(flags, await terminal.call(explainToggle, { ...viewpoint(), id }), renderExplanation);
    });

  toggle
    .command('set <id> <value>')
    .description('record a value')
    .option('--at <layer>', AT)
    .option('--team', TEAM)
    .option('--why <text>', 'the reason for this value')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck toggle set unit_tests required --at repo:orders --team --why "It moves money"'))
    .action(async (id: string, value: string, flags: PlaceFlags & { why?: string }) => {
      const { setToggle } = await import('@/lib/operations/toggles/set');
      terminal.report(flags, await terminal.call(setToggle, { ...viewpoint(), ...flags, id, value }), renderChosen);
    });

  toggle
    .command('unset <id>')
    .description('withdraw a value and its reason')
    .option('--at <layer>', AT)
    .option('--team', TEAM)
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck toggle unset unit_tests --at repo:orders'))
    .action(async (id: string, flags: PlaceFlags) => {
      const { unsetToggle } = await import('@/lib/operations/toggles/unset');
      terminal.report(flags, await terminal.call(unsetToggle, { ...viewpoint(), ...flags, id }), renderChosen);
    });
}
