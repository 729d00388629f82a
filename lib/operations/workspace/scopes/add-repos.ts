import * as z from 'zod';
import { Knowledge } from '@/lib/engine/knowledge';
import { requireFolderName } from '@/lib/engine/setup/pack-scaffold';
import { scopeEdits, scopePlace } from '@/lib/engine/workspace/scope-edits';
import { requireScope } from '@/lib/engine/workspace/scopes';
import { parseSelection } from '@/lib/engine/workspace/selection';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { editYamlFile } from '@/lib/system/yaml-edit';
import { scopeViewSchema, viewScope } from './view';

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
    const { file, keys } = scopePlace(workspace, scope, addition);
    await editYamlFile(file, (yaml) => scopeEdits(yaml, keys, addition));
    const after = new Knowledge(env);
    return viewScope(after, requireScope(after.workspace.scopes, scope));
  },
});
