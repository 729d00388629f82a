import { parse } from 'smol-toml';
import * as z from 'zod';
import { type Declared, placeIn } from './pyproject';
import { normalise, readText } from './requirements';

const text = z.string().optional();
const entrySchema = z.preprocess(
  (entry) => (typeof entry === 'string' ? { version: entry } : entry),
  z.object({
    ...{ version: z.string().default('*'), extras: z.array(z.string()).default([]), markers: z.string().default('') },
    ...{ path: text, file: text, git: text, ref: text, subdirectory: text },
  }),
);
const entriesSchema = z.record(z.string(), entrySchema).default({});

const pipfileSchema = z.object({
  source: z.array(z.object({ url: text })).default([]),
  packages: entriesSchema,
  'dev-packages': entriesSchema,
});

export interface Pipfile {
  requirements: Declared[];
  /** Beside the default one. */
  indexes: string[];
}

/** A Pipfile describes an environment, so a package hands none of it on to its consumers. */
export function readPipfile(file: string, dir: string): Pipfile {
  const { source, packages, 'dev-packages': forDevelopment } = pipfileSchema.parse(parse(readText(file)));
  const requirements = [packages, forDevelopment].flatMap(Object.entries<z.output<typeof entrySchema>>).map(
    ([name, { version, extras, markers, file: url, ref: rev, ...place }]): Declared => ({
      ...{ name: normalise(name), extras: extras.map(normalise), marker: markers, kind: 'group', part: 'base' },
      range: version === '*' ? '' : version.replace(/\s/g, ''),
      ...placeIn({ ...place, url, rev, extras }, dir),
    }),
  );
  return {
    requirements,
    indexes: source.flatMap(({ url }) => (url && !/\/pypi\.(?:python\.)?org\//.test(url) ? url : [])),
  };
}

/** In the form of the other lockfiles. It does not say what each package needs. */
export function readPipfileLock(file: string): { package: { name: string; version: string }[] } {
  const lock = z.object({ default: entriesSchema, develop: entriesSchema }).parse(JSON.parse(readText(file)));
  const locked = Object.entries({ ...lock.develop, ...lock.default }).filter(([, { version }]) => version !== '*');
  return { package: locked.map(([name, { version }]) => ({ name, version: version.replace(/^==/, '') })) };
}
