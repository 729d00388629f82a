import { Ban, CircleMinus, CirclePlus, Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { Diff } from '@/components/ui/diff';
import { Problems } from '@/components/ui/error-state';
import { Notice } from '@/components/ui/notice';
import { Code } from '@/components/ui/text';
import { listOf } from '@/lib/system/words';
import type { Preview } from './form-state';
import { layerWords } from './value';

const CHANGES = {
  starts: { word: 'Starts', Icon: CirclePlus, colour: 'text-accent' },
  stops: { word: 'Stops', Icon: CircleMinus, colour: 'text-warn' },
  blocked: { word: 'Blocked', Icon: Ban, colour: 'text-bad' },
  command: { word: 'New command', Icon: Pencil, colour: 'text-muted' },
};

export function ChangePreview({ preview: { diff, changes, gates, problems } }: { preview: Preview }): ReactNode {
  if (!diff) return <Notice title="The file says this already, so there is nothing to save." />;
  return (
    <section aria-label="Preview" className="flex flex-col gap-3">
      <h3 className="font-medium">What would change</h3>
      <Diff diff={diff} />
      {changes.map((change) => (
        <Afterwards key={change.id} change={change} />
      ))}
      <Problems
        problems={problems}
        title={gates ? 'A gate run would be refused' : 'Which gates would start or stop is unknown'}
      />
      {gates?.length === 0 && <p className="text-muted">No gate would start or stop applying.</p>}
      <ul aria-label="Gates" className="flex flex-col gap-1.5 empty:hidden">
        {gates?.map(({ gate, title, change, repos, reason, only }) => {
          const { word, Icon, colour } = CHANGES[change];
          return (
            <li key={`${gate} ${change} ${reason} ${only}`} className="flex items-start gap-2">
              <span className={`flex min-w-18 shrink-0 items-center gap-1.5 font-medium ${colour}`}>
                <Icon size={14} aria-hidden /> {word}
              </span>{' '}
              <span className="wrap-anywhere text-muted">
                <span className="font-medium text-ink">{title}</span>
                {repos.length > 0 && ` in ${listOf(repos, 8)}`}
                {only && `, ${only}`}
                {reason && `: ${reason}`}
              </span>
            </li>
          );
        })}
      </ul>
    </section>
  );
}

function Afterwards({
  change: { id, before, after, applies, shadowed, unserved },
}: {
  change: Preview['changes'][number];
}): ReactNode {
  const result = (
    <>
      <Code>{id}</Code> would{' '}
      {applies ? (
        <>
          be <Code>{applies.value}</Code>, from {layerWords(applies)}
        </>
      ) : (
        'have no value'
      )}
      .
    </>
  );
  return (
    <>
      {shadowed ? (
        <Notice tone="warn" title="A stronger layer shadows this value">
          {result}
        </Notice>
      ) : (
        <p className="text-muted">{result}</p>
      )}
      {after.value !== null && after.reason === null && (
        <p className="text-warn">
          {before.reason ? 'The earlier reason would be dropped, and no new one is given.' : 'No reason is given.'}
        </p>
      )}
      {unserved && <Notice tone="warn" title={`No gate serves ${after.value}, though gates serve other values.`} />}
    </>
  );
}
