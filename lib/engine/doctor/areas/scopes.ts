import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type * as z from 'zod';
import { type Area, type Exam, type Fault, packsOf, workspaceOf } from '@/lib/engine/doctor/area';
import { descriptorSchema, type scopeSchema } from '@/lib/engine/workspace/schema';
import type { Scope } from '@/lib/engine/workspace/scopes';
import { layerDescriptor } from '@/lib/engine/workspace/workspace';
import { formatSource, type Source } from '@/lib/system/errors';
import { foldersIn, isFile, realPath } from '@/lib/system/files';
import { plural, unique } from '@/lib/system/words';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';

type Entry = z.output<typeof scopeSchema>;

export const scopes: Area = {
  id: 'scopes',
  title: 'Scopes',
  check(exam) {
    const { scopes: declared, scopeProblems, activeScope } = workspaceOf(exam);
    exam.report('problem', ...scopeProblems);
    for (const yaml of declared.size > 0 ? teamDescriptors(exam).map(readYaml) : []) {
      const team = parseFile(yaml, descriptorSchema.pick({ scopes: true }), []).scopes;
      for (const [name, entry] of Object.entries(team)) {
        const scope = declared.get(name);
        if (scope) exam.report('warning', ...differences(scope, entry, yaml.sourceOf(['scopes', name])));
      }
    }
    return `${plural(declared.size, 'scope')}${activeScope ? `; ${activeScope.name} is active` : ''}`;
  },
};

/** The team's versions of the descriptor in use: the collection's, and the packs' templates. */
function teamDescriptors(exam: Exam): string[] {
  const { name, root, packsRoots, descriptor } = workspaceOf(exam);
  const inCollections = packsRoots.flatMap((collection) => {
    const held = foldersIn(path.join(collection, '_workspaces')).map((each) => layerDescriptor(collection, each));
    const existing = held.filter(isFile);
    return name === null && existing.length === 1
      ? existing
      : [layerDescriptor(collection, name ?? path.basename(root))];
  });
  const templates = packsOf(exam).packs.map(({ dir }) => path.join(dir, 'templates', 'workspace', 'workspace.yaml'));
  return [...inCollections, ...templates].filter(
    (file) => isFile(file) && realPath(file) !== realPath(descriptor.file),
  );
}

function differences({ name, entry, yaml, keys }: Scope, team: Entry, theirs: Source): Fault[] {
  const [here, there] = [teamFacts(entry), teamFacts(team)];
  return Object.keys(here)
    .filter((field) => !isDeepStrictEqual(here[field], there[field]))
    .map((field) => ({
      message: `The scope "${name}" has ${field}: ${JSON.stringify(here[field])} here, which is in use. The team's version has ${JSON.stringify(there[field])}.`,
      next: `Make "${field}" the same here and at ${formatSource(theirs)}.`,
      source: yaml.sourceOf([...keys, field]),
    }));
}

/** Without what may differ between people: the order of the repositories, and a tracker's `user`. */
function teamFacts({ title, repos, lives_in, backlog }: Entry): Record<string, unknown> {
  const sources = (backlog ?? []).map(({ user: _, ...source }) => source);
  return { title: title ?? '', repos: unique(repos).sort(), lives_in, backlog: sources };
}
