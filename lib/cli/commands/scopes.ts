import type { Command } from 'commander';
import { collectNames, example } from '@/lib/cli/define';
import { renderFiles } from '@/lib/cli/file-changes';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import { addScopeRepos, listScopes, newScope, selectScope, showScope } from '@/lib/operations/workspace/scopes';
import { formatSource } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import { columns, listSection, paint, tableSection } from '@/lib/text/format';

interface VerbFlags extends JsonFlag {
  title?: string;
  force?: boolean;
}

export function register(program: Command, terminal: Terminal): void {
  program
    .command('scopes')
    .description('list the scopes, and where each one leaks')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck scopes'))
    .action(async (flags: JsonFlag) => {
      const answer = await terminal.call(listScopes, {});
      terminal.report(flags, answer, renderScopes);
      terminal.failIf(answer.problems.length > 0);
    });

  const scope = program
    .command('scope')
    .description('show a scope, or create, extend or select one')
    .usage('<name> | new | add-repos | select')
    .argument('<name>', 'the scope to show')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck scope checkout'))
    .action(async (name: string, flags: JsonFlag) => {
      terminal.report(flags, await terminal.call(showScope, { name }), renderScope);
    });
  const verb = (name: string, description: string, sample: string): Command =>
    scope
      .command(name)
      .description(description)
      .argument('<name>', 'workspace/scope, or a bare scope')
      .option('--json', 'print JSON')
      .addHelpText('after', example(sample));

  verb(
    'new',
    'create a layer in the first collection, and declare its scope',
    'deck scope new shop/refunds orders payments',
  )
    .argument('[repos...]', 'its repositories', collectNames)
    .option('--title <text>', 'its title')
    .option('--force', 'fill in a layer that exists')
    .action(async (name: string, repos: string[], flags: VerbFlags) => {
      terminal.report(flags, await terminal.call(newScope, { ...flags, name, repos }), (answer) => [
        `The layer ${paint('bold', answer.layer)} is at ${answer.path}.`,
        ...renderFiles(answer.files),
        ...(answer.scope
          ? ['', `Next: deck scope ${repos.length > 0 ? `select ${name}` : `add-repos ${name} REPO`}`]
          : []),
      ]);
    });

  verb('add-repos', 'add repositories to a scope, declaring it if it is new', 'deck scope add-repos refunds storefront')
    .argument('<repos...>', 'the repositories to add', collectNames)
    .option('--title <text>', 'set its title too')
    .action(async (name: string, repos: string[], flags: VerbFlags) => {
      terminal.report(flags, await terminal.call(addScopeRepos, { ...flags, name, repos }), (answer) => [
        `${answer.name} holds ${listOf(answer.repos, 20)} (${formatSource(answer.source)}).`,
      ]);
    });

  verb(
    'select',
    'remember a workspace and scope on this machine; "none" leaves the scope',
    'deck scope select shop/refunds',
  )
    .option('--force', 'select even while files are mounted')
    .action(async (name: string, flags: VerbFlags) => {
      terminal.report(flags, await terminal.call(selectScope, { ...flags, name }), (answer) => [
        `Selected ${answer.selected}${answer.scope ? '' : ', which is no scope'}.`,
      ]);
    });
}

function renderScopes({ scopes, problems }: OutputOf<typeof listScopes>): string[] {
  const rows = scopes.map((scope) => [
    `${scope.active ? '*' : ' '} ${scope.name}`,
    scope.title === scope.name ? '' : scope.title,
    listOf(scope.repos),
    scope.reaches_outside.length > 0 ? paint('yellow', `reaches outside: ${listOf(scope.reaches_outside)}`) : '',
  ]);
  return [
    ...(rows.length > 0 ? columns(rows) : ['No scope is declared. "deck scope add-repos NAME REPO" declares one.']),
    ...listSection('Problems', problems),
  ];
}

function renderScope(scope: OutputOf<typeof showScope>): string[] {
  const { values = {}, reasons = {}, profile } = scope.posture;
  const choices = Object.entries({ ...(profile && { profile }), ...values });
  const board = scope.board.map(({ type, file, repo, project, command }) =>
    [type ?? '', file ?? repo ?? project ?? command ?? ''].map(String),
  );
  return [
    `${paint('bold', scope.name)}${scope.title === scope.name ? '' : `: ${scope.title}`}${scope.active ? ' (active)' : ''}`,
    paint('dim', formatSource(scope.source)),
    ...listSection('Repositories', scope.repos),
    ...listSection('A change inside it also reaches', scope.reaches_outside),
    ...listSection('Coupled, outside it', scope.coupled_outside),
    ...tableSection(
      'Choices',
      choices.map(([id, value]) => [id, value, paint('dim', reasons[id] ?? '')]),
    ),
    ...tableSection(scope.own_board ? 'Its own board' : "The workspace's board", board),
    ...tableSection(
      'Lives in',
      scope.lives_in.map(({ type, url, file }) => [type, url ?? file ?? '']),
    ),
  ];
}
