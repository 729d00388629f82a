import { existsSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { quote } from 'shlex';
import type * as z from 'zod';
import {
  type Area,
  type AreaContext,
  checkParts,
  type Fault,
  packsOf,
  reportNeedsCheckouts,
  workspaceOf,
} from '@/lib/engine/doctor/area';
import { graphProblems } from '@/lib/engine/graph/edges';
import { edgeCount } from '@/lib/engine/graph/neighbourhood';
import { unreadDemands } from '@/lib/engine/policy/unread';
import { choicesFile } from '@/lib/engine/toggles/choices';
import { environmentName, Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { validateToggles } from '@/lib/engine/toggles/validate';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { descriptorSchema, type scopeSchema } from '@/lib/engine/workspace/schema';
import type { Scope } from '@/lib/engine/workspace/scopes';
import { layerDescriptor, teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { resolvePath } from '@/lib/system/environment';
import { formatSource, type Source } from '@/lib/system/errors';
import { foldersIn, isDirectory, isFile, isInside, realPath } from '@/lib/system/files';
import { git } from '@/lib/system/git';
import { hasProblemAt } from '@/lib/system/problems';
import { plural, unique } from '@/lib/system/words';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';

export const workspaceArea: Area = {
  id: 'workspace',
  title: 'Workspace',
  check(context) {
    const { root, descriptor } = workspaceOf(context);
    const file = isInside(root, descriptor.file) ? path.relative(root, descriptor.file) : descriptor.file;
    return `${root}, described by ${file}`;
  },
};

export const filesArea: Area = {
  id: 'files',
  title: 'Files',
  async check(context) {
    const { env, root, declared, descriptor, machine, overlaid, paths, hosted } = workspaceOf(context);
    const required = declared.requires_files.length + declared.requires.length;
    const summary = `${plural(required, 'required file')}, ${plural(paths.size, 'named path')}`;
    if (hosted) {
      if (required + paths.size > 0) reportNeedsCheckouts(context, 'required files and named paths');
      return summary;
    }
    for (const key of ['requires_files', 'requires'] as const) {
      for (const [index, file] of declared[key].entries()) {
        if (existsSync(resolvePath(env, root, file))) continue;
        context.report('problem', {
          message: `The required file ${file} does not exist.`,
          next: `Create it, or take it out of "${key}".`,
          source: descriptor.sourceOf([key, index]),
        });
      }
    }
    for (const [name, dir] of [...paths].filter(([, each]) => !isDirectory(each))) {
      context.report('problem', {
        message: `The path "${name}" is ${dir}, which is not a folder.`,
        next: 'Put the folder there, or give its place on this machine under "paths" in machine.yaml.',
        source: (overlaid.includes('paths') ? machine : descriptor).sourceOf(['paths', name]),
      });
    }
    if (isDirectory(path.join(root, '.deck')) && findCheckout(root)) await checkStateInGit(context, root);
    return summary;
  },
};

async function checkStateInGit({ knowledge, report }: AreaContext, root: string): Promise<void> {
  const options = { cwd: root, vars: knowledge.env.vars };
  if (await git(['ls-files', '--', '.deck/workspace.yaml'], options)) {
    report('problem', {
      message: 'git tracks .deck/workspace.yaml, which belongs to this machine.',
      next: 'Untrack it. A descriptor that the team shares belongs in the collection.',
      command: `git -C ${quote(root)} rm --cached --quiet .deck/workspace.yaml`,
      source: { file: path.join(root, '.deck', 'workspace.yaml') },
    });
  }
  if (await git(['check-ignore', '--no-index', '.deck/deck.db'], { ...options, answers: [1] })) return;
  report('warning', {
    message: 'git does not ignore .deck/, so logs and personal choices could be committed.',
    next: 'Have the folder ignore itself.',
    command: `printf '\\n*\\n' >> ${quote(path.join(root, '.deck', '.gitignore'))}`,
  });
}

export const graphArea: Area = {
  id: 'graph',
  title: 'Graph',
  check(context) {
    const workspace = workspaceOf(context);
    const { graph } = context.knowledge;
    context.report('problem', ...graphProblems(workspace, graph));
    context.report(
      'problem',
      ...context.knowledge.part(unreadDemands).filter(({ source }) => source?.file === workspace.descriptor.file),
    );
    const couplings = graph.names.flatMap((name) => graph.coupledTo([name])).length / 2;
    return `${plural(edgeCount(graph), 'edge')}, ${plural(couplings, 'coupling')}`;
  },
};

type ScopeEntry = z.output<typeof scopeSchema>;

export const scopesArea: Area = {
  id: 'scopes',
  title: 'Scopes',
  check(context) {
    const { scopes: declared, scopeProblems, activeScope } = workspaceOf(context);
    context.report('problem', ...scopeProblems);
    for (const yaml of declared.size > 0 ? teamDescriptors(context).map(readYaml) : []) {
      const team = parseFile(yaml, descriptorSchema.pick({ scopes: true }), []).scopes;
      for (const [name, entry] of Object.entries(team)) {
        const scope = declared.get(name);
        if (scope) context.report('warning', ...scopeDifferences(scope, entry, yaml.sourceOf(['scopes', name])));
      }
    }
    return `${plural(declared.size, 'scope')}${activeScope ? `; ${activeScope.name} is active` : ''}`;
  },
};

/** The team's versions of the descriptor in use: the collection's, and the packs' templates. */
function teamDescriptors(context: AreaContext): string[] {
  const { name, root, packsRoots, descriptor } = workspaceOf(context);
  const inCollections = packsRoots.flatMap((collection) => {
    const held = foldersIn(path.join(collection, '_workspaces')).map((each) => layerDescriptor(collection, each));
    const existing = held.filter(isFile);
    return name === null && existing.length === 1
      ? existing
      : [layerDescriptor(collection, name ?? path.basename(root))];
  });
  const templates = packsOf(context).packs.map(({ dir }) => path.join(dir, 'templates', 'workspace', 'workspace.yaml'));
  return [...inCollections, ...templates].filter(
    (file) => isFile(file) && realPath(file) !== realPath(descriptor.file),
  );
}

function scopeDifferences({ name, entry, yaml, keys }: Scope, team: ScopeEntry, theirs: Source): Fault[] {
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
function teamFacts({ title, repos, lives_in, backlog }: ScopeEntry): Record<string, unknown> {
  const sources = (backlog ?? []).map(({ user: _, ...source }) => source);
  return { title: title ?? '', repos: unique(repos).sort(), lives_in, backlog: sources };
}

export const togglesArea: Area = {
  id: 'toggles',
  title: 'Toggles',
  checkPacks(context) {
    const reported = checkParts(context, 'toggles', 'profiles');
    const { errors, warnings } = context.knowledge.part(validateToggles);
    context.report('problem', ...errors.filter((each) => !hasProblemAt(reported, each)));
    context.report('warning', ...warnings);
  },
  check(context) {
    const { knowledge, report } = context;
    const workspace = workspaceOf(context);
    const { errors } = knowledge.part(validateToggles);
    const own = choicesFile(workspace, { layer: 'workspace', name: null, team: false });
    if (!isFile(own) && !isFile(teamChoicesFile(workspace))) {
      const message = 'There is no choices file, so every toggle has its default.';
      const forTeam = { next: 'Record a first decision under Toggles.', source: { file: teamChoicesFile(workspace) } };
      const alone = {
        next: 'Record a first decision with "deck toggle set", or start an empty file.',
        command: `mkdir -p ${quote(workspace.stateDir)} && touch ${quote(own)}`,
        source: { file: own },
      };
      report('warning', { message, ...(workspace.hosted ? forTeam : alone) });
    }

    // Validation reads files, and knows neither the environment nor which profile is in use.
    const resolved = new Toggles(knowledge, toggleContextOf(knowledge));
    for (const id of resolved.catalog.toggles.keys()) {
      const setting = resolved.find(id, null);
      if (setting?.layer !== 'environment' && setting?.layer !== 'profile') continue;
      const problem = resolved.problemWith(id, setting);
      const way = setting.layer === 'profile' ? 'choose another profile' : `unset ${environmentName(id)}`;
      if (problem && !errors.some(({ source }) => isDeepStrictEqual(source, setting.at)))
        report('problem', { ...problem, next: `${problem.next} Or ${way}.` });
    }
    return `${plural(resolved.catalog.toggles.size, 'toggle')}, under the profile ${resolved.profile.name}`;
  },
};
