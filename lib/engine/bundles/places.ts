import { NO_SESSION } from '@/lib/engine/change/task-names';
import type { StageRecord } from '@/lib/engine/stage/record';
import { groupBy, groupsOf, listOf, unique } from '@/lib/system/words';
import type { Bundle, CheckState } from './schema';

type PlacedCheck = CheckState & { gate: string };

/** The results that were made in one kind of place, with the same links. */
export interface Place {
  /** Such as "Clean checkout, linked to lib". */
  title: string;
  /** Its checks, such as "lint and unit in api and web". */
  which: string;
  /** What holds for some of them, such as "Passes only linked: unit in web". */
  notes: string[];
  isClean: boolean;
  links: StageRecord['links'];
  checks: PlacedCheck[];
}

/** More results than this are counted, where the reader can tell which they are. */
const RESULTS_NAMED = 8;

export const PLACE_WORDS = { clean: 'Clean checkout', inPlace: 'Working copy' } as const;

export const describePackage = ({ name, version }: StageRecord['links'][number]): string =>
  version ? `${name} ${version}` : name;

const whole = (names: readonly string[]): string => listOf(names, names.length);

export function describePlace(stage: StageRecord | null | undefined): string {
  if (!stage) return PLACE_WORDS.inPlace;
  const linked = unique(stage.links.map(({ name }) => name)).sort();
  return linked.length > 0 ? `${PLACE_WORDS.clean}, linked to ${whole(linked)}` : PLACE_WORDS.clean;
}

/** How a consumer that the task changed fared in its second check. */
const describeAsPinned = ({ stage }: CheckState): string | undefined =>
  stage?.as_pinned && (stage.as_pinned.passed ? 'Passes without the links too' : 'Passes only linked');

const describeShared = ({ shared }: CheckState): string | undefined =>
  shared
    ? `From a run for ${shared.task === NO_SESSION ? 'no task' : shared.task}, by ${shared.actor} on ${shared.machine}`
    : undefined;

function notesOf(checks: readonly PlacedCheck[]): string[] {
  return [describeAsPinned, describeShared].flatMap((describe) =>
    [...groupBy(checks, describe)].flatMap(([note, some]) => {
      if (!note) return [];
      if (some.length === checks.length) return note;
      return `${note}: ${some.length > RESULTS_NAMED ? `${some.length} of them` : describeChecks(some)}`;
    }),
  );
}

/** Gates that ran in the same repositories are named together. */
function describeChecks(checks: readonly Pick<PlacedCheck, 'gate' | 'repo'>[]): string {
  const gates = groupsOf(checks, ({ gate }) => gate).map((group) => ({
    gate: group[0].gate,
    where: whole(group.flatMap(({ repo }) => repo ?? [])),
  }));
  return groupsOf(gates, ({ where }) => where)
    .map((group) => [whole(group.map(({ gate }) => gate)), group[0].where].filter(Boolean).join(' in '))
    .join('; ');
}

/** A check that could not run has no result, whatever it was to be linked to. */
const resultsOf = ({ gates }: Bundle['verification']): PlacedCheck[] =>
  gates.flatMap(({ id, checks }) =>
    checks
      .filter(({ run, status }) => run && ['passed', 'failed', 'stale'].includes(status))
      .map((check) => ({ ...check, gate: id })),
  );

/** Each result is in one. The largest comes last. */
export function placesOf(verification: Bundle['verification']): Place[] {
  const groups = groupsOf(resultsOf(verification), ({ stage }) => describePlace(stage)).sort(
    (a, b) => a.length - b.length,
  );
  return groups.map((checks, index) => {
    const isRest = index === groups.length - 1 && checks.length > RESULTS_NAMED;
    const links = checks.flatMap(({ stage }) => stage?.links ?? []);
    return {
      title: describePlace(checks[0].stage),
      which: isRest ? `${index === 0 ? 'all' : 'the other'} ${checks.length} results` : describeChecks(checks),
      notes: notesOf(checks),
      isClean: checks[0].stage !== null,
      // Only a pass has the proof.
      links: groupsOf(links, ({ consumer, ecosystem, name }) => `${consumer} ${ecosystem} ${name}`).map(
        (same) => same.find(({ proof }) => proof) ?? same[0],
      ),
      checks,
    };
  });
}

/** The tools of the clean checkouts, in one sentence. Null where none was recorded. */
export function describeTools(places: readonly Place[]): string | null {
  const tools = unique(places.flatMap(({ checks }) => checks.flatMap(({ stage }) => stage?.tools ?? [])));
  return tools.length > 0 ? `The clean checkouts had ${whole(tools)}.` : null;
}
