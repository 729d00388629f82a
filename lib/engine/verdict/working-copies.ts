import { quote } from 'shlex';
import type { Report } from '@/lib/engine/change/report';
import { listOf } from '@/lib/system/words';
import type { Case } from './case';
import type { Finding } from './findings';
import type { Inputs } from './inputs';
import type { Step } from './schema';

/** The units that a run of these checks would not find as they will merge. */
export function unitsAstray(inputs: Inputs, checks: readonly Finding['check'][], covered: readonly string[]): Report[] {
  const units = checks.flatMap((check) =>
    inputs
      .unitsOf(check, check.repo === null ? covered : [check.repo])
      .filter((unit) => inputs.onDisk(unit, check) !== inputs.afterMerge(unit, check)),
  );
  return [...new Set(units)].flatMap((unit) => inputs.reportOf(unit) ?? []);
}

/** What makes each working copy that of the merge. A run before these steps would not count. */
export function workingCopySteps({ task, inputs, collectionDiffers }: Case, open: readonly Finding[]): Step[] {
  const astray = unitsAstray(
    inputs,
    open.map(({ check }) => check),
    inputs.reach.reached,
  );
  const step = (title: string, detail: string | null, command: string | null, repo?: string): Step => ({
    title,
    detail,
    command,
    link: { repo },
    blockers: [],
  });
  const stashes = astray.flatMap(({ repo, copy, dirty, dirty_paths }) => {
    if (dirty === 0 || inputs.hasOwnDirt(repo) || !copy) return [];
    const title = `In ${repo}, commit ${listOf(dirty_paths, 3)} for ${task}, or set ${dirty > 1 ? 'them' : 'it'} aside.`;
    return [step(title, 'Uncommitted files will not merge.', copy.stash, repo)];
  });
  const moves = astray.flatMap(({ repo, copy, own_branch }) => {
    if (!copy?.why) return [];
    const fetch = `deck bundle --task ${quote(task)} --fetch`;
    const claim =
      copy.state === 'elsewhere' && !own_branch
        ? ` If that work is part of ${task}, name the task in a commit there.`
        : '';
    return [step(`Bring ${repo} to what will merge.`, `${repo} ${copy.why}.${claim}`, copy.command ?? fetch, repo)];
  });
  const collections = inputs.change.workspace?.collections ?? [];
  const isOutdated = open.some(({ outdated }) => outdated);
  const updates = collections.flatMap(({ name, command, pull, branch }) => {
    const title = `Bring the collection ${name} up to date.`;
    if (collectionDiffers && open.length > 0 && pull)
      return [
        step(
          title,
          'The team server has another version of it. If the server is the one behind, "deck collection fetch" mends that.',
          pull,
        ),
      ];
    const isElsewhere =
      command?.includes(' switch ') &&
      open.some(({ standing, check }) => standing.attempt?.result.definition !== check.definition);
    return command && (isOutdated || (isElsewhere && command.includes(` switch ${quote(branch ?? '')}`)))
      ? [step(title, 'The gates would run as another version of it defines them.', command)]
      : [];
  });
  return [...new Map([...stashes, ...updates, ...moves].map((each) => [each.command ?? each.title, each])).values()];
}
