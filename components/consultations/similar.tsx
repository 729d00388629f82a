import type { ReactNode } from 'react';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { More } from '@/components/ui/more';
import { SourceRef } from '@/components/ui/source';
import type { Shown } from '@/lib/engine/consultations/consultation';
import { searchSettled } from '@/lib/operations/consultations/search';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import { headOf } from './marks';

const MOST_SHOWN = 3;

export async function Similar({ entry: { id, question, task } }: { entry: Shown }): Promise<ReactNode> {
  const loaded = await load(searchSettled, { query: headOf(question, 1000), except: id, task: task ?? undefined });
  if (!loaded.ok) return <ErrorState error={loaded.error} />;
  const { matches, problems } = loaded.value;
  const settled = matches.filter(({ kind }) => kind !== 'open_question').slice(0, MOST_SHOWN);
  if (settled.length + problems.length === 0) return null;
  return (
    <More label={`Similar past answers (${settled.length})`}>
      <ul className="wrap-anywhere flex flex-col gap-2 border-l-2 pl-3">
        {settled.map(({ kind, id: other, title, text, source }, index) => (
          <li key={index}>
            {other ? (
              <TextLink href={kind === 'toggle' ? hrefs.toggle(other) : hrefs.question(other)}>
                {headOf(title)}
              </TextLink>
            ) : (
              <span className="font-medium">{headOf(title)}</span>
            )}{' '}
            <span className="text-faint text-xs">{kind}</span>
            <p className="text-muted">{headOf(text, 240)}</p>
            {source && <SourceRef source={source} />}
          </li>
        ))}
        {problems.map((problem) => (
          <li key={problem} className="text-warn">
            Not searched: {problem}
          </li>
        ))}
      </ul>
    </More>
  );
}
