import * as z from 'zod';
import { choicesFile, parseChoices } from '@/lib/engine/toggles/choices';
import { requireScope } from '@/lib/engine/workspace/scopes';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { readYaml } from '@/lib/system/yaml-read';
import { scopeViewSchema, viewScope } from './view';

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
