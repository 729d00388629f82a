// What uv.lock, poetry.lock or Pipfile.lock says.
import path from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { readPipfileLock } from './pipfile';
import { readIfThere } from './project';
import { normalise, readText } from './requirements';

/** uv lists them, and Poetry has them as the keys of a table. */
const namesSchema = z.union([
  z.array(z.object({ name: z.string() }).transform(({ name }) => name)),
  z.record(z.string(), z.unknown()).transform((table) => Object.keys(table)),
]);

const lockedSchema = z.object({
  name: z.string().transform(normalise),
  version: z.string().optional(),
  source: z.looseObject({}).optional(),
  dependencies: namesSchema.default([]),
  'optional-dependencies': z.record(z.string(), namesSchema).default({}),
});
const lockSchema = z.object({ package: z.array(lockedSchema).default([]) });

function lockedIn(root: string): z.output<typeof lockedSchema>[] {
  const [locked = []] = ['uv.lock', 'poetry.lock', 'Pipfile.lock'].flatMap((name) => {
    const read = name === 'Pipfile.lock' ? readPipfileLock : (file: string): unknown => parse(readText(file));
    const lock = readIfThere(path.join(root, name), (file) => lockSchema.parse(read(file)));
    return lock ? [lock.package] : [];
  });
  return locked;
}

/** Its versions as constraints, where it has one version from an index. */
export function pinsOf(root: string, linked: readonly string[]): string[] {
  const locked = lockedIn(root);
  return locked
    .filter(
      ({ name, version, source }) =>
        version && !linked.includes(name) && (!source || source.registry || source.type === 'legacy'),
    )
    .filter(({ name }) => locked.filter((other) => other.name === name).length === 1)
    .map(({ name, version }) => `${name}==${version}`);
}

/** What the locked versions of some packages need, at every depth. */
export function lockedBelow(root: string, names: readonly string[]): string[] {
  const [locked, found] = [lockedIn(root), new Set(names)];
  for (const name of found)
    for (const each of locked.filter((other) => other.name === name))
      for (const need of [each.dependencies, ...Object.values(each['optional-dependencies'])].flat())
        found.add(normalise(need));
  return [...found].filter((name) => !names.includes(name));
}
