import type { Command } from 'commander';
import { collectNames, commandDefiner, type Define, subcommandDefiner } from '@/lib/cli/define';
import { renderFiles } from '@/lib/cli/file-changes';
import type { Terminal } from '@/lib/cli/terminal';
import type { OutputOf } from '@/lib/operations/operation';
import { addScopeRepos, listScopes, newScope, selectScope, showScope } from '@/lib/operations/workspace/scopes';
import { formatSource } from '@/lib/system/errors';
import { listOf } from '@/lib/system/words';
import { columns, listSection, paint, tableSection } from '@/lib/text/format';

export function register(program: Command, terminal: Terminal): void {
  const define = commandDefiner(program);
  define('scopes', 'list the scopes, and where each one leaks', 'deck scopes').action(
    terminal.run(listScopes, renderScopes, { failsIf: ({ problems }) => problems.length > 0 }),
  );

  const scope = define('scope', 'show a scope, or create, extend or select one', 'deck scope checkout')
    .usage('<name> | new | add-repos | select')
    .argument('<name>', 'the scope to show')
    .action(terminal.run(showScope, renderScope));
  const verb: Define = (name, description, sample) =>
    subcommandDefiner(scope)(name, description, sample).argument('<name>', 'workspace/scope, or a bare scope');

  verb('new', 'create a layer in the first collection, and declare its scope', 'new shop/refunds orders payments')
    .argument('[repos...]', 'its repositories', collectNames)
    .option('--title <text>', 'its title')
    .option('--force', 'fill in a layer that exists')
    .action(
      terminal.run(newScope, (answer, { name, repos = [] }) => [
        `The layer ${paint('bold', answer.layer)} is at ${answer.path}.`,
        ...renderFiles(answer.files),
        ...(answer.scope
          ? ['', `Next: deck scope ${repos.length > 0 ? `select ${name}` : `add-repos ${name} REPO`}`]
          : []),
      ]),
    );

  verb('add-repos', 'add repositories to a scope, declaring it if it is new', 'add-repos refunds storefront')
    .argument('<repos...>', 'the repositories to add', collectNames)
    .option('--title <text>', 'set its title too')
    .action(
      terminal.run(addScopeRepos, (answer) => [
        `${answer.name} holds ${listOf(answer.repos, 20)} (${formatSource(answer.source)}).`,
      ]),
    );

  verb('select', 'remember a workspace and scope on this machine; "none" leaves the scope', 'select shop/refunds')
    .option('--force', 'select even while files are mounted')
    .action(
      terminal.run(selectScope, (answer) => [
        `Selected ${answer.selected}${answer.scope ? '' : ', which is no scope'}.`,
      ]),
    );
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
