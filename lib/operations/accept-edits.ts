import { addWaiver } from '@/db/queries/bundles';
import { Knowledge } from '@/lib/engine/knowledge';
import { everyEdit } from '@/lib/engine/policy/descriptor-edits';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import type { FileVersion } from '@/lib/system/files';
import { blobIdOf, isFile, readText } from '@/lib/system/files';
import { collectProblem } from '@/lib/system/problems';
import { withWriteGuard } from '@/lib/system/write-guard';
import type { Context } from './context';

/** Runs a lead's call from the dashboard. Whatever it takes away from the policy is accepted by being made. */
export async function acceptingEdits<T>(context: Context, work: () => Promise<T>): Promise<T> {
  const before = new Map<string, FileVersion | null>();
  const admit = async (file: string): Promise<void> => {
    if (/\.ya?ml$/.test(file) && !before.has(file))
      before.set(file, isFile(file) ? { id: blobIdOf(file), text: readText(file) } : null);
  };
  const output = await withWriteGuard({ admit }, work);
  if (before.size === 0) return output;
  const [then, now] = [new Knowledge(context.env, before), new Knowledge(context.env)];
  const edits = collectProblem([], () => {
    const subject = {
      toggleContext: { tasks: [], vars: {} },
      locator: new UnitLocator(now.workspace),
      levels: undefined,
    };
    const scopes = [...then.workspace.scopes.values()].filter(
      ({ name, rival }) => !rival && now.workspace.scopes.has(name),
    );
    return [null, ...scopes.map(({ name }) => name)].flatMap((scope) =>
      everyEdit(then.underScope(scope), now.underScope(scope), subject),
    );
  });
  const acceptance = {
    task: '',
    blocker: 'weakened',
    inputs: '',
    reason: 'Made in the dashboard.',
    actor: context.actor.name,
  };
  if (edits?.length) addWaiver(await context.records(), { ...acceptance, edits });
  return output;
}
