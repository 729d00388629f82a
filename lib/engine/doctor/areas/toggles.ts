import { isDeepStrictEqual } from 'node:util';
import { quote } from 'shlex';
import { type Area, checkParts, workspaceOf } from '@/lib/engine/doctor/area';
import { choicesFile } from '@/lib/engine/toggles/choices';
import { environmentName, Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { validateToggles } from '@/lib/engine/toggles/validate';
import { teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { isFile } from '@/lib/system/files';
import { hasProblemAt } from '@/lib/system/problems';
import { plural } from '@/lib/system/words';

export const toggles: Area = {
  id: 'toggles',
  title: 'Toggles',
  checkPacks(exam) {
    const told = checkParts(exam, 'toggles', 'profiles');
    const { errors, warnings } = exam.knowledge.part(validateToggles);
    exam.report('problem', ...errors.filter((each) => !hasProblemAt(told, each)));
    exam.report('warning', ...warnings);
  },
  check(exam) {
    const { knowledge, report } = exam;
    const workspace = workspaceOf(exam);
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
