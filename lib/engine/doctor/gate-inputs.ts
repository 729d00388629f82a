import path from 'node:path';
import { readUnits } from '@/lib/engine/change/fingerprints';
import type { GatePlan, Planner } from '@/lib/engine/gates/plan';
import { sourceOf } from '@/lib/engine/packs/gates';
import { realPath } from '@/lib/system/files';
import { globMatcher } from '@/lib/system/glob';
import { listOf, unique } from '@/lib/system/words';
import type { Fault } from './area';

/** Globs under `inputs` that match no file. What the gate really reads could then change, and leave its pass standing. */
export async function idleInputs(plans: readonly GatePlan[], { knowledge, locator }: Planner): Promise<Fault[]> {
  const narrowed = plans.filter(({ gate }) => gate.entry.inputs);
  if (narrowed.length === 0) return [];
  const names = unique(narrowed.flatMap(({ checks }) => checks.flatMap(({ only }) => only?.units ?? [])));
  const contents = await readUnits(
    knowledge,
    locator,
    names.filter((name) => locator.of(name).present),
  );
  const filesOf = (unit: string): string[] => {
    const { checkout, dir } = locator.of(unit);
    const { files = [], isInGit } = contents.get(unit) ?? {};
    const top = realPath((isInGit ? checkout?.top : dir) ?? locator.root);
    return files.flatMap((part) => [...part.keys()].map((file) => path.join(top, file).slice(1)));
  };
  return narrowed.flatMap(({ id, gate, checks }) => {
    const globs = gate.entry.inputs ?? [];
    // Of a repository that is absent or unreadable, nothing is known.
    const places = checks.filter(({ only }) => only?.units.every((unit) => contents.get(unit)?.error === null));
    const found = places.map(({ repo, only }) => {
      const cwd = realPath((repo === null ? null : locator.of(repo).dir) ?? locator.root);
      const files = only?.units.flatMap(filesOf) ?? [];
      return { repo, matching: globs.filter((glob) => files.some(globMatcher([path.join(cwd, glob)]))) };
    });
    const fault = (message: string): Fault => ({
      message,
      next: 'Correct "inputs", whose globs start at the folder in which the gate runs. Ignored files never count.',
      source: sourceOf(gate, 'inputs'),
    });
    // One gate may serve repositories of several shapes, so a glob need not match in each.
    const isWhole = found.length > 0 && found.length === checks.length;
    const idle = isWhole ? globs.filter((glob) => !found.some(({ matching }) => matching.includes(glob))) : [];
    const blind = found.flatMap(({ repo, matching }) => (matching.length === 0 ? (repo ?? []) : []));
    return [
      ...idle.map((glob) => fault(`The input "${glob}" of the gate ${id} matches no file.`)),
      ...(blind.length > 0 && idle.length < globs.length
        ? [fault(`No input of the gate ${id} matches a file in ${listOf(blind)}, so no edit there makes it run again.`)]
        : []),
    ];
  });
}
