import path from 'node:path';
import * as z from 'zod';
import { clause } from '@/lib/engine/activity/wording';
import { Knowledge } from '@/lib/engine/knowledge';
import { checkCollection } from '@/lib/engine/packs/load';
import { withSchemas } from '@/lib/engine/setup/json-schemas';
import { planPack, requireFolderName } from '@/lib/engine/setup/templates';
import { choicesFile, parseChoices } from '@/lib/engine/toggles/choices';
import { locateScope, planSelection, scopeEdits } from '@/lib/engine/workspace/scope-edits';
import { requireScope, type Scope } from '@/lib/engine/workspace/scopes';
import { ALL, NO_SCOPE, parseSelection, selectionFile } from '@/lib/engine/workspace/selection';
import { requireDescriptor } from '@/lib/engine/workspace/workspace';
import { noInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, fileChangeSchema, planEdits } from '@/lib/system/file-plan';
import { isDirectory, writeText } from '@/lib/system/files';
import { formatProblem, sourceSchema } from '@/lib/system/problems';
import { editYamlFile } from '@/lib/system/yaml-edit';
import { readYaml } from '@/lib/system/yaml-read';

const names = z.array(z.string());

const scopeViewSchema = z.object({
  name: z.string(),
  title: z.string(),
  repos: names,
  declared: names,
  board: z.array(z.record(z.string(), z.unknown())),
  own_board: z.boolean(),
  lives_in: z.array(z.object({ type: z.string(), url: z.string().optional(), file: z.string().optional() })),
  reaches_outside: names,
  coupled_outside: names,
  active: z.boolean(),
  source: sourceSchema,
});
type ScopeView = z.infer<typeof scopeViewSchema>;

function viewScope({ workspace, graph }: Knowledge, scope: Scope): ScopeView {
  const { name, title, repos, entry } = scope;
  return {
    name,
    title,
    repos,
    declared: entry.repos,
    board: entry.backlog ?? workspace.declared.backlog,
    own_board: entry.backlog !== undefined,
    lives_in: entry.lives_in,
    reaches_outside: graph.reach(repos).slice(repos.length),
    coupled_outside: graph.coupledTo(repos),
    active: workspace.activeScope?.name === name,
    source: scope.yaml.sourceOf(scope.keys),
  };
}

export const listScopes = defineOperation({
  name: 'scope.list',
  summary: 'The scopes, and where each one leaks',
  roles: MAY.read,
  runs: 'checkout',
  input: noInput,
  output: z.object({ active: z.string().nullable(), scopes: z.array(scopeViewSchema), problems: z.array(z.string()) }),
  api: { route: 'GET /scopes', about: 'As `deck scopes`.', list: 'scopes' },
  run({ knowledge }) {
    const { workspace } = knowledge;
    requireDescriptor(workspace);
    return {
      active: workspace.activeScope?.name ?? null,
      scopes: [...workspace.scopes.values()].map((scope) => viewScope(knowledge, scope)),
      problems: workspace.scopeProblems.map(formatProblem),
    };
  },
});

const texts = z.record(z.string(), z.string()).optional();
const postureSchema = z.object({ values: texts, reasons: texts, profile: z.string().optional() });

export const showScope = defineOperation({
  name: 'scope.show',
  summary: 'One scope, with the choices recorded for it',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ name: z.string() }),
  output: scopeViewSchema.extend({ posture: postureSchema }),
  api: { route: 'GET /scopes/{name}', about: 'As `deck scope NAME`.' },
  run({ knowledge }, { name }) {
    const { workspace, warnings } = knowledge;
    const scope = requireScope(workspace.scopes, name);
    warnings.push(...scope.problems);
    const [team, own] = [true, false].map((isTeam) => {
      const file = choicesFile(workspace, { layer: 'scope', name, team: isTeam });
      return parseChoices(readYaml(file), warnings).data.scopes[name];
    });
    // This machine's choice beats the team's, and takes the team's reason away with it.
    const teamReasons = Object.entries(team?.reasons ?? {}).filter(([id]) => own?.values?.[id] === undefined);
    const values = { ...team?.values, ...own?.values };
    const reasons = { ...Object.fromEntries(teamReasons), ...own?.reasons };
    const profile = own?.profile ?? team?.profile;
    const posture = {
      ...(Object.keys(values).length > 0 && { values }),
      ...(Object.keys(reasons).length > 0 && { reasons }),
      ...(profile && { profile }),
    };
    return { ...viewScope(knowledge, scope), posture };
  },
});

export const newScope = defineOperation({
  name: 'scope.new',
  summary: 'Create a layer in the first collection, and declare its scope',
  roles: MAY.decide,
  action: 'make a scope',
  runs: 'checkout',
  input: z.object({
    name: z.string(),
    repos: z.array(z.string()).default([]),
    title: z.string().optional(),
    force: z.boolean().default(false),
  }),
  output: z.object({
    layer: z.string(),
    scope: z.string().nullable(),
    path: z.string(),
    files: z.array(fileChangeSchema),
  }),
  audit: { intent: ({ name, repos }) => ({ subject: name, detail: { repos } }) },
  wording: {
    verb: ['create', 'created'],
    object: (act) => `the scope ${act.subject}${clause(' with ', act.get('repos'))}`,
    about: 'scope',
  },
  async run({ knowledge: { workspace, warnings } }, input) {
    const { workspace: owner, scope } = parseSelection(input.name);
    const layer = `${requireFolderName('workspace', owner)}/${requireFolderName('scope', scope)}`;
    const [collection] = workspace.packsRoots;
    if (!collection) {
      const next = `Set "packs_root" in ${workspace.machine.file}, or declare the scope alone: "deck scope add-repos ${scope} REPO".`;
      throw new DeckError('not_found', 'This workspace has no collection to hold the layer.', next);
    }
    const problem = checkCollection(workspace, collection);
    if (problem && !isDirectory(collection))
      throw new DeckError('not_found', problem.message, problem.next, problem.source);
    const dir = path.join(collection, '_workspaces', layer);
    if (isDirectory(dir) && !input.force) {
      const next = `Run "deck scope add-repos ${layer} REPO", or add --force to fill in the files that it lacks.`;
      throw new DeckError('conflict', `The layer ${layer} exists.`, next, { file: dir });
    }
    const isLoaded = owner === ALL || owner === workspace.name;
    if (!isLoaded) {
      warnings.push({
        message: `This workspace does not load the layers of "${owner}".`,
        next: `Its own are named ${workspace.name ?? ALL}/${scope}.`,
      });
    }
    const definition =
      input.repos.length > 0 || (isLoaded && scope !== NO_SCOPE) ? locateScope(workspace, scope, input) : null;
    const files = [
      ...withSchemas(planPack({ dir, name: layer, description: input.title })),
      ...(definition
        ? [planEdits(definition.file, scopeEdits(readYaml(definition.file), definition.keys, input))]
        : []),
    ];
    await applyFiles(files);
    return { layer, scope: definition ? scope : null, path: dir, files };
  },
});

export const addScopeRepos = defineOperation({
  name: 'scope.add_repos',
  summary: 'Add repositories to a scope, declaring it if it is new',
  roles: MAY.decide,
  action: 'add repositories to a scope',
  runs: 'checkout',
  input: z.object({
    name: z.string(),
    repos: z.array(z.string()).min(1, 'name at least one repository'),
    title: z.string().optional(),
  }),
  output: scopeViewSchema,
  audit: { intent: ({ name, repos }) => ({ subject: name, detail: { repos } }) },
  wording: {
    verb: ['add', 'added'],
    object: (act) => `${act.get('repos')} to the scope ${act.subject}`,
    about: 'scope',
  },
  async run({ env, knowledge: { workspace } }, addition) {
    const { scope } = parseSelection(addition.name);
    if (!workspace.scopes.has(scope)) requireFolderName('scope', scope);
    const { file, keys } = locateScope(workspace, scope, addition);
    await editYamlFile(file, (yaml) => scopeEdits(yaml, keys, addition));
    const after = new Knowledge(env);
    return viewScope(after, requireScope(after.workspace.scopes, scope));
  },
});

export const selectScope = defineOperation({
  name: 'scope.select',
  summary: 'Remember a workspace and scope on this machine',
  roles: MAY.administer,
  action: 'select a workspace or a scope',
  runs: 'checkout',
  input: z.object({ name: z.string(), force: z.boolean().default(false) }),
  output: z.object({ selected: z.string(), scope: z.string().nullable() }),
  async run({ env, knowledge }, { name, force }) {
    const { workspace, scope } = planSelection(env, name, force);
    await writeText(selectionFile(env), `${workspace}/${scope}\n`);
    if (env.vars.DECK_SCOPE && env.vars.DECK_SCOPE !== scope) {
      const message = `DECK_SCOPE is "${env.vars.DECK_SCOPE}" here, and wins over the selection.`;
      knowledge.warnings.push({ message, next: 'Unset it.' });
    }
    return { selected: `${workspace}/${scope}`, scope: scope === NO_SCOPE ? null : scope };
  },
});
