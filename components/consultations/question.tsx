import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { Markdown } from '@/components/ui/markdown';
import { More } from '@/components/ui/more';
import { Code } from '@/components/ui/text';
import { Time } from '@/components/ui/time';
import { offeredOptions, type Shown, type Turn } from '@/lib/engine/consultations/consultation';
import { authorOf, earlierTurns, standingVeto, vetoedBy } from '@/lib/engine/consultations/turns';
import { RISK_WORDS } from '@/lib/engine/consultations/words';
import { foldConsultation } from '@/lib/operations/consultations/fold';
import type { AskedEntry } from '@/lib/operations/consultations/form';
import { pageContext } from '@/lib/server/page';
import { listOf, plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { AnswerFields } from './answer-form';
import { headOf, StateMark, WeightBadge } from './marks';
import { Similar } from './similar';

/** `place` is its place in a round, as "2 of 4". */
export async function Question({ entry, place }: { entry: AskedEntry; place?: string }): Promise<ReactNode> {
  const { id, kind, state, question, context, decision, affects, owner, task, history, folded, may_answer } = entry;
  const mayFold = foldConsultation.roles.includes((await pageContext()).actor.role);
  const options = offeredOptions(entry).map(({ value, description, recommended }) => {
    const why = recommended && entry.recommendation_reason && `**Why:** ${entry.recommendation_reason}`;
    const text = [description, why].filter(Boolean).join('\n\n');
    return { value, recommended, description: text && <Markdown text={text} className="space-y-0.5!" /> };
  });
  const about = [
    decision && `Unblocks: ${decision}`,
    affects.length > 0 && `Changes ${listOf(affects)}`,
    owner && `For ${owner}`,
  ].filter(Boolean);
  const earlier = history.at(-1)?.text === entry.answer || entry.answer === null ? history.slice(0, -1) : history;
  return (
    <section aria-label={headOf(question)} className="flex min-w-0 flex-col gap-3 rounded-lg border bg-surface p-4">
      <div className="flex flex-col gap-1.5">
        <p className="flex flex-wrap items-center gap-x-2.5 gap-y-1">
          <StateMark entry={entry} /> <WeightBadge entry={entry} />
          {place && (
            <TextLink href={hrefs.question(id)} className="ml-auto text-xs">
              Question {place}
            </TextLink>
          )}
        </p>
        <Markdown text={question} className="font-semibold text-[1.0625rem] leading-6 tracking-tight" />
        {about.length > 0 && <p className="wrap-anywhere text-faint text-xs">{about.join(' · ')}</p>}
      </div>
      {context && <Markdown text={context} className="text-base text-muted" />}
      {entry.recommendation && options.length === 0 && (
        <Markdown text={`**Recommended:** ${entry.recommendation}\n\n${entry.recommendation_reason ?? ''}`} />
      )}
      <Standing entry={entry} />
      {kind === 'question' && <Similar entry={entry} />}
      {earlier.length > 0 && (
        <More label={`History: ${plural(earlier.length, 'earlier step')}`}>
          <ol className="flex flex-col gap-2 border-l-2 pl-3">
            {earlier.map((turn, index) => (
              <li key={index}>
                <Said {...turn} />
              </li>
            ))}
          </ol>
        </More>
      )}
      <AnswerFields
        id={id}
        state={state}
        version={entry.version}
        mayAnswer={may_answer}
        mayDelegate={kind === 'question'}
        options={options}
      />
      {entry.ruled && <p className="wrap-anywhere text-muted print:hidden">{entry.ruled}</p>}
      {!may_answer && state === 'open' && (
        <>
          <ul className="flex flex-col gap-2 empty:hidden">
            {options.map(({ value, description, recommended }) => (
              <li key={value} className="wrap-anywhere rounded-lg bg-subtle px-3 py-2">
                <span className="font-medium">{value}</span> {recommended && '(recommended)'} {description}
              </li>
            ))}
          </ul>
          <p className="wrap-anywhere text-muted">
            This is for {owner ? `${owner} or ` : task && `the holder of ${task} or `}a lead to answer. Send them this
            page.
          </p>
        </>
      )}
      {entry.deferred_to && (
        <p className="text-muted">
          On the board as <TextLink href={hrefs.task(entry.deferred_to)}>{entry.deferred_to}</TextLink>.
        </p>
      )}
      {folded.map((fold) => (
        <p key={`${fold.pack} ${fold.file}`} className="text-muted">
          Folded into <TextLink href={hrefs.pack(fold.pack)}>{fold.pack}</TextLink> as a {fold.kind}:{' '}
          <Code>{fold.file}</Code>
        </p>
      ))}
      {mayFold && entry.answer !== null && (
        <p className="text-muted print:hidden">
          <TextLink href={hrefs.fold(id)}>{folded.length > 0 ? 'Fold it again' : 'Fold into a pack'}</TextLink>
          {entry.suggestion && `, so that nobody is asked again. deck suggests a ${entry.suggestion.as}.`}
        </p>
      )}
    </section>
  );
}

const VERBS: Record<Turn['kind'], string> = {
  answer: 'answered',
  delegate: 'left it to the agent',
  decide: 'decided',
  veto: 'vetoed it, and wants instead',
};

function Said(turn: Turn): ReactNode {
  const { kind, recorded_by, at, text } = turn;
  return (
    <>
      <p className="wrap-anywhere text-faint text-xs">
        <span className="font-medium text-muted">{authorOf(turn) ?? 'Somebody'}</span> {VERBS[kind]} · <Time at={at} />
        {recorded_by && ` · recorded by ${recorded_by}`}
      </p>
      {text && <Markdown text={text} className="text-base" />}
    </>
  );
}

/** What holds now. Nothing for an open question. A decision that replies to a veto comes with that veto. */
export function Standing({ entry }: { entry: Shown }): ReactNode {
  const { kind, state, question, answer, risk, source } = entry;
  const [last, veto] = [earlierTurns(entry).at(-1), standingVeto(entry)];
  if (state === 'open' || !last) return null;
  if (answer === question && kind !== 'question' && !veto) {
    return (
      <p className="wrap-anywhere text-muted">
        {risk ? (
          `Proposed by ${authorOf(last)}, against ${RISK_WORDS[risk]}.`
        ) : (
          <>
            Source: <Code>{source}</Code>
          </>
        )}
      </p>
    );
  }
  const overruled = veto && vetoedBy(entry, veto);
  return (
    <div data-standing className="flex min-w-0 flex-col gap-2 rounded-lg bg-subtle px-3 py-2">
      {veto && (
        <div className="flex flex-col gap-0.5 border-bad border-l-2 pl-2.5">
          {overruled?.text && <p className="wrap-anywhere text-faint line-through">{headOf(overruled.text)}</p>}
          <Said {...veto} />
        </div>
      )}
      <div className="flex min-w-0 flex-col gap-0.5">
        <Said {...last} />
      </div>
    </div>
  );
}
