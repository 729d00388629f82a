import { policyFileAt, policyFolders } from '@/lib/engine/change/policy-files';
import type { PolicyFile, WorkspaceReport } from '@/lib/engine/change/report';
import { Knowledge } from '@/lib/engine/knowledge';
import { readEcosystems } from '@/lib/engine/packs/ecosystems';
import { readGates } from '@/lib/engine/packs/gates';
import { readPacks } from '@/lib/engine/packs/load';
import { readPatterns } from '@/lib/engine/packs/patterns';
import { readCatalog } from '@/lib/engine/packs/toggles';
import { TEAM, Toggles } from '@/lib/engine/toggles/resolve';
import { NO_SCOPE } from '@/lib/engine/workspace/selection';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { DeckError } from '@/lib/system/errors';
import { collectProblem, type Problem } from '@/lib/system/problems';

/** Three versions of the collection. Those that are equal are one object. */
export interface Versions {
  /** On the collection's base, without the task's own commits. */
  team: Knowledge;
  /** Where the task's version left that base. What differs from here is the task's doing. */
  fork: Knowledge;
  /** With the task's commits, and with what is uncommitted. */
  work: Knowledge;
  /** Why the team's version cannot be read. The task's then stands in for it. */
  unreadable: Problem | null;
}

/** What the descriptor will say of units after the merge. */
export interface MergedEntries {
  prepareOf(unit: string): string | undefined;
  /** Why a consumer does not depend on an upstream. */
  reasonToSetAside(consumer: string, upstream: string): string | undefined;
}

type Side = 'base' | 'fork' | 'work';

export function versionsOf(knowledge: Knowledge, report: Pick<WorkspaceReport, 'policy_files'> | undefined): Versions {
  const { env, workspace } = knowledge;
  const files = report?.policy_files ?? [];
  const folders = policyFolders(workspace);
  const hasOwnPacks = workspace.packsRoots.length + workspace.declared.packs.length > 0;
  // A variable may add checks, and is no part of what the team has.
  const teamEnv = env.vars.DECK_PACKS && hasOwnPacks ? { ...env, vars: { ...env.vars, DECK_PACKS: '' } } : env;
  const version = (side: Side, chosen: readonly PolicyFile[]): Knowledge => {
    const under = side === 'work' ? env : teamEnv;
    const overlay = chosen.flatMap((file) => {
      const target = policyFileAt(folders, file.path);
      return target ? [[target, file[side]] as const] : [];
    });
    return overlay.length === 0 && under === env
      ? knowledge
      : new Knowledge({ ...under, scope: NO_SCOPE }, new Map(overlay));
  };
  const isSame = (a: Side, b: Side): boolean => files.every((file) => file[a]?.id === file[b]?.id);
  const work = version('work', files);
  const fork = isSame('fork', 'work') && teamEnv === env ? work : version('fork', files);
  // A team server's own clone is the team's version.
  const team = workspace.hosted ? knowledge : isSame('base', 'fork') ? fork : version('base', files);

  const problems: Problem[] = [];
  // A scope that one version lacks is no fault of that version.
  const scope = workspace.activeScope?.name;
  const scoped = (each: Knowledge): Knowledge =>
    each !== knowledge && scope && each.workspace.scopes.has(scope) ? each.underScope(scope) : each;
  const own = scoped(work);
  const orOwn = (each: Knowledge): Knowledge =>
    each === work
      ? own
      : each === knowledge
        ? each
        : (collectProblem(problems, () => requireReadable(scoped(each))) ?? own);
  return { team: orOwn(team), fork: orOwn(fork), work: own, unreadable: problems[0] ?? null };
}

/** Each value is the task's, unless the task left it alone. The team may have changed it since. */
export function entriesAfterMerge({ team, fork, work }: Versions): MergedEntries {
  const merged = (read: (repos: Workspace['declared']['repos']) => string | undefined): string | undefined => {
    const [theirs, before, ours] = [team, fork, work].map(({ workspace }) => read(workspace.declared.repos));
    return ours === before ? theirs : ours;
  };
  return {
    prepareOf: (unit) => merged((repos) => repos[unit]?.prepare),
    reasonToSetAside: (consumer, upstream) =>
      merged(
        (repos) => Object.entries(repos[consumer]?.not_impacted_by ?? {}).find(([name]) => name === upstream)?.[1],
      ),
  };
}

function requireReadable(knowledge: Knowledge): Knowledge {
  const [missing] = knowledge.part(readPacks).missing;
  if (missing) throw new DeckError('not_found', missing.message, missing.next, missing.source);
  knowledge.part(readGates);
  knowledge.part(readCatalog);
  knowledge.part(readEcosystems);
  knowledge.part(readPatterns);
  new Toggles(knowledge, TEAM).find('gate_level', null);
  return knowledge;
}
