import type { ReactNode } from 'react';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Markdown } from '@/components/ui/markdown';
import { More } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Code } from '@/components/ui/text';
import type { ConsultationView } from '@/lib/engine/consultations/consultation';
import { offeredOptions } from '@/lib/engine/consultations/consultation';
import { storedBundle } from '@/lib/operations/bundles/stored';
import { foldConsultation } from '@/lib/operations/consultations/fold';
import type { AnswerFormEntry } from '@/lib/operations/consultations/show';
import { searchSettled } from '@/lib/operations/consultations/show';
import { load, may } from '@/lib/server/page';
import { listOf, plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { AnswerFields } from './answer-form';
import { CurrentAnswer, excerpt, ReplyText, StateMark, WeightBadge } from './parts';

/** `place` is its place in a round, as "2 of 4". */
export async function Question({ entry, place }: { entry: AnswerFormEntry; place?: string }): Promise<ReactNode> {
  const { id, kind, state, question, context, decision, affects, owner, task, history, folded, may_answer } = entry;
  const mayFold = await may(foldConsultation);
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
    <section aria-label={excerpt(question)} className="flex min-w-0 flex-col gap-3 rounded-lg border bg-surface p-4">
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
      <CurrentAnswer entry={entry} />
      {kind === 'question' && <SimilarAnswers entry={entry} />}
      {earlier.length > 0 && (
        <More label={`History: ${plural(earlier.length, 'earlier step')}`}>
          <ol className="flex flex-col gap-2 border-l-2 pl-3">
            {earlier.map((reply, index) => (
              <li key={index}>
                <ReplyText {...reply} />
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

const MOST_SHOWN = 3;

async function SimilarAnswers({ entry: { id, question, task } }: { entry: ConsultationView }): Promise<ReactNode> {
  const loaded = await load(searchSettled, { query: excerpt(question, 1000), except: id, task: task ?? undefined });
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
                {excerpt(title)}
              </TextLink>
            ) : (
              <span className="font-medium">{excerpt(title)}</span>
            )}{' '}
            <span className="text-faint text-xs">{kind}</span>
            <p className="text-muted">{excerpt(text, 240)}</p>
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

const REPOS_IN_SIGHT = 12;

/** The task that asks, and the repositories that an answer bears on. */
export async function TaskReach({ task }: { task: string }): Promise<ReactNode> {
  const loaded = await load(storedBundle, { task });
  const reached = loaded.ok ? loaded.value.change.reached : [];
  return (
    <div className="wrap-anywhere flex flex-col gap-1 rounded-lg border bg-canvas px-4 py-3">
      <p className="flex flex-wrap gap-x-3">
        <span className="mr-auto font-medium">
          {task} <span className="font-normal">{loaded.ok && loaded.value.task.title}</span>
        </span>
        <span className="flex gap-3">
          <TextLink href={hrefs.task(task)}>Task</TextLink>
          <TextLink href={hrefs.stages(task)}>Stages</TextLink>
          <TextLink href={hrefs.bundle(task)}>Bundle</TextLink>
        </span>
      </p>
      <p className="text-muted">
        {reached.length > 0
          ? 'Reaches '
          : `Its reach is not known. ${loaded.ok ? 'It names no repository yet.' : loaded.error.message}`}
        {reached.slice(0, REPOS_IN_SIGHT).map((repo, index) => (
          <span key={repo}>
            {index > 0 && ', '}
            <TextLink quiet href={hrefs.repo(repo)} className="text-ink">
              {repo}
            </TextLink>
          </span>
        ))}
        {reached.length > REPOS_IN_SIGHT && ` and ${reached.length - REPOS_IN_SIGHT} more`}
      </p>
    </div>
  );
}
