import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import { Code } from '@/components/ui/text';
import { isTeamServer } from '@/lib/engine/workspace/hosted';
import { toggleHistory } from '@/lib/operations/toggles/history';
import { load, pageContext } from '@/lib/server/page';
import { entryKey } from './form-state';
import type { ChoiceList } from './layers-of';

/** Confirms the changes that the address names, from the records. */
export async function Saved({ numbers, list }: { numbers: string[]; list: ChoiceList }): Promise<ReactNode> {
  if (numbers.length === 0) return null;
  const history = await load(toggleHistory, { limit: 100 });
  const changes = history.ok ? history.value.changes.filter(({ change }) => numbers.includes(String(change))) : [];
  if (changes.length === 0) return null;
  const isOwnCheckout = !isTeamServer((await pageContext()).env);
  const shadowed = new Set(
    list.choices.filter(({ standing }) => standing === 'shadowed').map(({ id, address }) => entryKey(id, address)),
  );
  return (
    <Notice tone="accent" title="Saved">
      {changes.toReversed().map((each) => (
        <p key={each.change}>
          <Code>{each.id}</Code> was{' '}
          {each.after.value === null ? (
            'withdrawn from'
          ) : (
            <>
              set to <Code>{each.after.value}</Code> at
            </>
          )}{' '}
          {each.layer}.{shadowed.has(entryKey(each.id, each)) && ' A stronger layer shadows it here.'}
        </p>
      ))}
      {isOwnCheckout && changes.some(({ team }) => team) && <p>Commit choices.yaml to share it with the team.</p>}
    </Notice>
  );
}
