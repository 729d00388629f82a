import type { Readers, ReadingRules } from '@/lib/engine/graph/change-start';
import type { Knowledge } from '@/lib/engine/knowledge';
import { commandOf, covers, readGates } from '@/lib/engine/packs/gates';
import { scriptsNamedBy } from '@/lib/engine/packs/scripts';
import { ladderOf, readCatalog } from '@/lib/engine/packs/toggles';
import type { UnitLocation } from '@/lib/engine/workspace/unit-locator';
import { digest } from '@/lib/system/names';
import { groupBy, unique } from '@/lib/system/words';
import type { UnitContent } from './fingerprints';
import { type InputFilter, inputFilters } from './gate-inputs';
import { type Ownership, seenFrom } from './ownership';

/** Use as `knowledge.part(readingRules)`. */
export function readingRules(knowledge: Knowledge): ReadingRules {
  const { graph } = knowledge;
  const namedBy = new Map<string, string[]>();
  const filters = knowledge.part(inputFilters);
  for (const { repo, units } of filters) {
    if (repo === null) continue;
    for (const unit of units.filter((name) => name !== repo)) namedBy.set(unit, [...(namedBy.get(unit) ?? []), repo]);
  }
  if (filters.length === 0) return { digest: '', namedBy, surestFirst: [] };
  const gates = knowledge.part(readGates).map((gate) => {
    const { entry, bound, except } = gate;
    const scripts = entry.inputs && scriptsNamedBy(commandOf(gate));
    return JSON.stringify([Boolean(entry.per_repo?.trim()), bound, except, entry.inputs, scripts]);
  });
  const edges = graph.names.map((name) => JSON.stringify([name, graph.impacts(name), graph.coupledTo([name])]));
  return {
    digest: digest([...unique(gates), ...edges].sort().join('\n')),
    namedBy,
    surestFirst: surestFirst(knowledge),
  };
}

/** By the lowest rung at which a gate covers them under any choice. */
function surestFirst(knowledge: Knowledge): string[] {
  const { graph } = knowledge;
  const gates = knowledge.part(readGates).filter(({ entry }) => entry.per_repo?.trim() && !entry.when);
  const ladder = ladderOf(knowledge.part(readCatalog));
  const byRung = ladder.flatMap((rung) => {
    const onRung = gates.filter(({ entry }) => (entry.from_level ?? ladder[0]) === rung);
    return graph.names.filter((unit) => !graph.isDownstream(unit) && onRung.some((gate) => covers(gate, unit)));
  });
  return unique([...byRung, ...graph.names]);
}

const filtersByRepo = (knowledge: Knowledge): Map<string | null, InputFilter[]> =>
  groupBy(knowledge.part(inputFilters), ({ repo }) => repo);

/**
 * Which gates read the files that changed in a unit. Undefined where no gate has `inputs`, since all do then.
 * `contentOf` gives the units of the same checkout.
 */
export function readersOf(
  knowledge: Knowledge,
  ownership: Ownership,
  location: UnitLocation,
  changed: readonly string[],
  contentOf: (unit: string) => UnitContent | undefined,
): Readers | undefined {
  const filters = knowledge.part(filtersByRepo);
  const files = changed.filter((file) => ownership.isContent(file));
  if (filters.size === 0 || files.length === 0) return undefined;
  const { graph } = knowledge;
  const { name } = location;
  const own = files.filter((file) => ownership.ownersOf(file).length > 0);

  const gatesOf = (unit: string | null): ReturnType<typeof readGates> =>
    knowledge
      .part(readGates)
      .filter((gate) => (gate.entry.per_repo?.trim() ? unit !== null && covers(gate, unit) : unit === null));
  // Globs that replace the usual inputs stand for a whole unit where they hold a link or match nothing.
  const mayReadAll = ({ key, units, isUsual }: InputFilter): boolean =>
    !isUsual &&
    units.some((unit) => {
      const content = contentOf(unit);
      return (
        !content || (content.parts[key] === content.fingerprint && (unit === name || content.links.includes(name)))
      );
    });
  const reads = (unit: string | null, some: readonly string[]): boolean =>
    some.length > 0 &&
    ((gatesOf(unit).some(({ entry }) => !entry.inputs) && some.some((file) => !ownership.isIgnoredInput(file))) ||
      (filters.get(unit) ?? []).some(
        (filter) => mayReadAll(filter) || some.some((file) => ownership.isReadBy(filter, location, file)),
      ));
  const isReadFurther = (): boolean => {
    const reach = graph.reach([name]);
    // A unit of the same checkout answers for the files that they share in its own report.
    const others = [...reach, ...graph.coupledTo(reach)];
    return reads(null, own) || others.some((unit) => reads(unit, contentOf(unit) ? own : files));
  };
  const names = (filter: InputFilter): boolean =>
    filter.units.includes(name) &&
    files.some((file) => filter.declares(seenFrom(location, file)) || filter.isRun(seenFrom(location, file)));
  const rules = knowledge.part(readingRules);
  return {
    rules: rules.digest,
    is_read: gatesOf(name).length === 0 || reads(name, files) || isReadFurther(),
    own: own.length > 0,
    named_by: unique(rules.namedBy.get(name) ?? []).filter((unit) => filters.get(unit)?.some(names)),
  };
}
