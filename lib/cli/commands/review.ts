import { type Command, Option } from 'commander';
import { commandDefiner, TASK_HELP } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import type { CheckoutView, PatchView } from '@/lib/engine/diffs/view';
import { acknowledge, withdrawAcknowledgement } from '@/lib/operations/bundles/acknowledge';
import { commitAcknowledgements } from '@/lib/operations/bundles/commit-acknowledgements';
import { showBundle } from '@/lib/operations/bundles/show';
import { markSeen } from '@/lib/operations/diffs/looks';
import { showChanges, showPatches } from '@/lib/operations/diffs/show';
import { requireRole } from '@/lib/operations/operation';
import { currentTask } from '@/lib/operations/shared/task-id';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { listOf } from '@/lib/system/words';
import { renderVerdict } from '@/lib/text/bundles';
import { plain, section } from '@/lib/text/format';
import { hrefs } from '@/lib/text/hrefs';
import { checkChangeLines, renderChanges } from '@/lib/text/review';

interface DiffFlags extends JsonFlag {
  task?: string;
  revision?: string;
  since?: string;
  files?: boolean;
  whole?: boolean;
  seen?: boolean;
}

interface AcknowledgeFlags extends JsonFlag {
  task?: string;
  withdraw?: boolean;
  commit?: boolean;
}

export function register(program: Command, terminal: Terminal): void {
  const define = commandDefiner(program);
  define(
    'diff [paths...]',
    "show what a task's commits change in all its repositories",
    'deck diff --task SHOP-4 --since last',
  )
    .option('--task <id>', TASK_HELP)
    .option('--revision <n>', 'the diff of a published revision')
    .option('--since <last|n>', 'only what has changed since your last look, or since a revision')
    .option('--files', 'list the files, without their lines')
    .option('--whole', 'show every line of each file')
    .option('--seen', 'note this as your last look')
    .action((paths: string[], flags: DiffFlags) => printDiff(terminal, paths, flags));

  define(
    'acknowledge [changes...]',
    "say that a task's changes to the checks are meant",
    'deck acknowledge --task SHOP-4',
  )
    .option('--task <id>', TASK_HELP)
    .option('--withdraw', 'take back the acknowledgements of these changes, or all')
    .addOption(
      new Option('--commit', 'also put them in an empty commit, for CI without a team server').conflicts('withdraw'),
    )
    .action((given: string[], flags: AcknowledgeFlags) => acknowledgeChanges(terminal, given, flags));
}

async function acknowledgeChanges(terminal: Terminal, given: string[], flags: AcknowledgeFlags): Promise<void> {
  requireRole(flags.withdraw ? withdrawAcknowledgement : acknowledge, terminal.context.actor.role);
  const bundle = await terminal.call(showBundle, { task: flags.task });
  const task = bundle.task.id;
  // What was acknowledged on the page may still have to be committed.
  const open = bundle.review.check_changes.filter(
    ({ blocks, acknowledged }) => blocks && (flags.commit || Boolean(acknowledged) === Boolean(flags.withdraw)),
  );
  const changes = given.length > 0 ? given : open.map(({ id }) => id);
  if (changes.length === 0) {
    const state = flags.withdraw ? 'is acknowledged' : 'waits for an acknowledgement';
    throw new DeckError('not_found', `No change to the checks ${state} in ${task}.`, '"deck bundle" lists them.');
  }
  if (flags.withdraw) {
    let { verdict } = bundle;
    for (const change of changes) ({ verdict } = await terminal.call(withdrawAcknowledgement, { task, change }));
    return terminal.report(flags, { task, verdict }, () => renderVerdict(task, verdict));
  }
  terminal.report(flags, await terminal.call(acknowledge, { task, changes }), ({ acknowledged, verdict }) => [
    ...renderVerdict(task, verdict),
    ...section(
      'You have acknowledged',
      acknowledged.flatMap((change) => [
        plain(`  ${change.summary}  ${change.repo}${change.file ? `: ${change.file}` : ''}  [${change.id}]`),
        ...checkChangeLines(change),
      ]),
    ),
  ]);
  if (!flags.commit) return;
  const { repos } = await terminal.call(commitAcknowledgements, { task });
  terminal.note(repos.length > 0 ? `Committed. Push ${listOf(repos)}.` : 'The commits have them already.');
}

async function printDiff(terminal: Terminal, paths: readonly string[], flags: DiffFlags): Promise<void> {
  // The diff is read from the records, which this brings up to date.
  const task = flags.revision
    ? (flags.task ?? (await currentTask(terminal.context)))
    : (await terminal.call(showBundle, { task: flags.task })).task.id;
  const version = { task, revision: flags.revision, since: flags.since };
  const changes = await terminal.call(showChanges, version);
  const folders = paths.map((path) => path.replace(/^\.\/|\/+$/g, ''));
  const isWanted = (checkout: string, file: string): boolean =>
    folders.some((folder) => [file, `${checkout}/${file}`].some((name) => `${name}/`.startsWith(`${folder}/`)));
  const checkouts = changes.checkouts
    .map((each): CheckoutView => {
      return paths.length > 0 ? { ...each, files: each.files.filter(({ path }) => isWanted(each.name, path)) } : each;
    })
    .filter(({ files, source }) => files.length > 0 || source === 'missing');
  // A generated file's lines are shown only where it is asked for.
  const files = checkouts.flatMap(({ name, files }) =>
    files.flatMap(({ path, kind }) =>
      flags.files || (kind === 'generated' && paths.length === 0) ? [] : { checkout: name, path },
    ),
  );
  const patches: PatchView[] = [];
  for (let at = 0; at < files.length; at += LIMITS.patchesAtOnce) {
    const some = files.slice(at, at + LIMITS.patchesAtOnce);
    patches.push(...(await terminal.call(showPatches, { ...version, files: some, whole: flags.whole })).patches);
  }
  const since = changes.since ? ` since ${changes.since.label}` : '';
  const headline = checkouts.length > 0 ? `The changes of ${task}${since}` : `${task} has no such change${since}.`;
  terminal.report(
    flags,
    { task, ...changes, checkouts, patches },
    () => [plain(headline), ...renderChanges(checkouts, flags.files ? null : patches)],
    hrefs.bundle(task),
  );
  if (flags.seen && changes.diffs.length > 0) await terminal.call(markSeen, { task, diffs: changes.diffs });
}
