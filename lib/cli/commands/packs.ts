import type { Command } from 'commander';
import { renderFiles, renderNewRepository } from '@/lib/cli/file-changes';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import { listPacks } from '@/lib/operations/packs/list';
import { newPack } from '@/lib/operations/packs/new';
import { formatSource } from '@/lib/system/errors';
import { plural } from '@/lib/system/words';
import { columns, example, paint, section } from '@/lib/text/format';
import { registerAdopt } from './pack-adopt';
import { NO_PACK, registerChecks } from './pack-checks';
import { registerVendoring } from './pack-vendoring';

type Packs = OutputOf<typeof listPacks>;

interface NewFlags extends JsonFlag {
  dir?: string;
  description?: string;
  fromWorkspace?: boolean;
  scope?: string;
  force?: boolean;
}

export function register(program: Command, terminal: Terminal): void {
  program
    .command('packs')
    .description('list the packs in merge order, and where they overlap')
    .option('--repo <name>', 'only the packs that apply to this repository')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck packs --repo orders'))
    .action(async (flags: JsonFlag & { repo?: string }) => {
      const answer = await terminal.call(listPacks, { repo: flags.repo });
      terminal.report(flags, answer, renderPacks);
      terminal.failIf(answer.problems.length > 0);
    });

  const pack = program
    .command('pack')
    .description('write, check and review packs, and vendor into them')
    .addHelpText('after', example('deck pack new orders', 'deck pack review'));

  pack
    .command('new')
    .description('scaffold a pack')
    .argument('<name>', 'a repository, for ./_repos/NAME; or workspace/scope, for a layer under ./_workspaces')
    .option('--dir <dir>', "the pack's own folder, in place of that")
    .option('--description <text>', 'what the pack is for')
    .option('--from-workspace', "add a descriptor template with this workspace's team facts")
    .option('--scope <name>', 'load the pack only under this scope')
    .option('--force', 'fill in a folder that is not empty; only the template is overwritten')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck pack new orders', 'deck pack new shop/default --from-workspace --force'))
    .action(async (name: string, flags: NewFlags) => {
      const answer = await terminal.call(newPack, { ...flags, name, from_workspace: flags.fromWorkspace });
      terminal.report(flags, answer, () => [
        `The pack ${paint('bold', answer.pack)} is at ${answer.path}.`,
        ...renderFiles(answer.files),
        ...renderNewRepository(answer.new_repository),
        ...section(
          'Left out of the template',
          answer.left_out.map((key) => `  ${key}`),
        ),
        '',
        'Next: write its first gate in config/gates.yaml, then run "deck packs" to see it load.',
      ]);
    });

  pack
    .command('list')
    .description('list the loaded packs, with what each holds')
    .option('--json', 'print their folders as JSON')
    .addHelpText('after', example('deck pack list'))
    .action(async (flags: JsonFlag) => {
      const { packs, problems } = await terminal.call(listPacks, {});
      for (const problem of problems) terminal.note(`deck: warning: ${problem}`);
      const rows = packs.map((each) => [each.name, contentsOf(each), paint('dim', each.path)]);
      terminal.report(
        flags,
        packs.map((each) => each.path),
        () => (rows.length > 0 ? columns(rows) : NO_PACK),
      );
    });

  registerChecks(pack, terminal);
  registerVendoring(pack, terminal);
  registerAdopt(pack, terminal);
}

function contentsOf({ gates, toggles, rules, skills, agents }: Packs['dormant'][number]): string {
  const counts = Object.entries({
    gate: gates.length,
    toggle: toggles.length,
    rule: rules,
    skill: skills,
    agent: agents,
  });
  return counts.flatMap(([kind, count]) => (count > 0 ? plural(count, kind) : [])).join(', ') || 'empty';
}

function renderPacks({ packs, dormant, overlaid, collisions, problems }: Packs): string[] {
  const rows = packs.map((pack, index) => [`${index + 1}.`, pack.name, contentsOf(pack), paint('dim', pack.path)]);
  const waiting = dormant.map((pack) => [pack.name, `scope ${pack.scope}`, contentsOf(pack), paint('dim', pack.path)]);
  const overlaps = (list: Packs['overlaid']): string[] =>
    columns(
      list.map((each) => [
        `${each.kind} ${each.id}`,
        each.packs.join(', then '),
        paint('dim', each.sources.map(formatSource).join(', ')),
      ]),
      '  ',
    );
  return [
    packs.length > 0 ? 'In merge order; a later pack is stronger.' : NO_PACK,
    ...columns(rows, '  '),
    ...section('Waiting for a scope', columns(waiting, '  ')),
    ...section('Overridden', overlaps(overlaid)),
    ...section('Declared twice: rename one, or add "overrides: true" to the later', overlaps(collisions)),
    ...section(
      'Problems',
      problems.map((problem) => `  ${problem}`),
    ),
  ];
}
