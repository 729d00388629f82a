import { quote } from 'shlex';
import { type Area, leaveToLaptops, workspaceOf } from '@/lib/engine/doctor/area';
import { unmanagedInstructions } from '@/lib/engine/workspace/instructions';
import { plural } from '@/lib/system/words';

const TRACKING = {
  tracked: 'git tracks it',
  untracked: 'git does not track it',
  unknown: 'git could not say whether it is tracked',
};

export const instructions: Area = {
  id: 'instructions',
  title: 'Instructions',
  async check(exam) {
    const workspace = workspaceOf(exam);
    if (workspace.declared.instruction_files?.length === 0) return 'switched off by "instruction_files: []"';
    if (workspace.hosted) {
      leaveToLaptops(exam, 'which instructions agents read');
      return 'not looked for';
    }
    const found = await unmanagedInstructions(workspace, workspace.env.vars);
    for (const { file, git } of found) {
      exam.report('warning', {
        message: `Agents read instructions that deck did not place; ${TRACKING[git]}.`,
        next: `"deck pack adopt ${quote(file)}" previews copying it into a pack; then remove it. To keep it, list only other names under "instruction_files".`,
        source: { file },
      });
    }
    return `${plural(found.length, 'agent instruction file')} that deck did not place`;
  },
};
