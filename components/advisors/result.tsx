import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Diff } from '@/components/ui/diff';
import { InlineMarkdown, Markdown } from '@/components/ui/markdown';
import { Notice } from '@/components/ui/notice';
import { Card, EmptyLine, ListSection, More, Row, Section } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import {
  CALL_WORDS,
  fallbackInWords,
  lastCallPerSeat,
  participationInWords,
  type RunWithOutcome,
  secondsOf,
  usageInWords,
} from '@/lib/engine/advisors/outcome';
import type { ExecutorCall } from '@/lib/engine/advisors/run';

/** The conclusion, the answers side by side, then where they meet and part. */
export function AdviceResult({ run }: { run: RunWithOutcome }): ReactNode {
  const { decision, confidence, agreements, disagreements, risks, verification, open_questions } = run.outcome;
  const answers = lastCallPerSeat(run);
  return (
    <>
      {run.fallbacks.map((each, index) => (
        <Notice key={index} tone="warn" title="A fallback was used">
          {fallbackInWords(each)}.
        </Notice>
      ))}
      {run.kind === 'council' && (
        <Section id="conclusion" title="Conclusion" description="What models said. Nothing in it was verified.">
          <Card>
            {decision ? (
              <Markdown text={decision} className="text-[15px]" />
            ) : (
              <p>No conclusion{run.ended ? ' was reached' : ' yet'}.</p>
            )}
            <p className="mt-2 text-muted">
              {confidence && `Its own confidence is ${confidence}. `}
              {participationInWords(run)} {run.stopped}
            </p>
          </Card>
        </Section>
      )}
      <Section
        id="answers"
        title="Answers"
        description={run.kind !== 'council' && `${participationInWords(run)} Nothing here was verified.`}
      >
        {answers.length === 0 && <EmptyLine>Nobody has been asked yet.</EmptyLine>}
        <div className="grid grid-cols-[repeat(auto-fit,minmax(min(100%,20rem),1fr))] gap-3">
          {answers.map((call) => (
            <Answer key={call.id} call={call} />
          ))}
        </div>
      </Section>
      <Points id="agreements" title="Agreements" items={agreements} />
      <ListSection id="disagreements" title="Disagreements">
        {disagreements.map(({ topic, material, positions }, index) => (
          <li key={index} className="wrap-anywhere flex flex-col gap-1 px-3.5 py-2.5">
            <p className="font-medium">
              <InlineMarkdown text={topic} /> {material && <Badge tone="warn">Could change the conclusion</Badge>}
            </p>
            {positions.map(({ advisor, stance }, at) => (
              <p key={at}>
                <span className="text-muted">{advisor}:</span> <InlineMarkdown text={stance} />
              </p>
            ))}
          </li>
        ))}
      </ListSection>
      <Points id="risks" title="Risks" items={risks} />
      <Points id="verification" title="Recommended verification" items={verification} />
      <Points id="open" title="Open questions" items={open_questions} />
      {run.diff !== null && (
        <Section id="diff" title="What it left changed">
          <Diff diff={run.diff} />
        </Section>
      )}
      {run.calls.length > 0 && <CallTable run={run} />}
    </>
  );
}

function Points({ id, title, items }: { id: string; title: string; items: string[] }): ReactNode {
  return (
    <ListSection id={id} title={title}>
      {items.map((item, index) => (
        <Row key={index} className="wrap-anywhere">
          <Markdown text={item} />
        </Row>
      ))}
    </ListSection>
  );
}

function Answer({ call }: { call: ExecutorCall }): ReactNode {
  const { executor, provider, role, status, error, text, position } = call;
  const asides = Object.entries({
    Assumes: position?.assumptions,
    Risk: position?.risks,
    Objects: position?.disagreements,
  });
  return (
    <Card>
      <div className="wrap-anywhere flex min-w-0 flex-col gap-2">
        <h3 className="flex flex-wrap items-center gap-2 font-medium">
          {executor} <span className="font-normal text-muted">{provider ?? 'unknown provider'}</span>{' '}
          {role && <Badge title="Role">{role}</Badge>}
        </h3>
        {status !== 'answered' && (
          <p>
            <StatusMark status={status === 'running' ? 'running' : status === 'cancelled' ? 'interrupted' : 'failed'}>
              {CALL_WORDS[status]}
            </StatusMark>{' '}
            <span className="text-muted">{error}</span>
          </p>
        )}
        {text &&
          (error ? (
            <More label="What came back">
              <p className="whitespace-pre-wrap text-muted">{text}</p>
            </More>
          ) : (
            <Markdown text={text} />
          ))}
        {position && <Markdown text={position.conclusion} />}
        {position?.claims.map(({ claim, evidence }, index) => (
          <p key={index} className="border-l-2 pl-2.5">
            <InlineMarkdown text={claim} />{' '}
            <span className={evidence ? 'block text-muted' : 'block text-warn'}>
              <InlineMarkdown text={evidence || 'No evidence was given.'} />
            </span>
          </p>
        ))}
        {asides.flatMap(([label, items]) =>
          items?.map((item, index) => (
            <p key={label + String(index)}>
              <span className="text-muted">{label}:</span> <InlineMarkdown text={item} />
            </p>
          )),
        )}
      </div>
    </Card>
  );
}

function CallTable({ run }: { run: RunWithOutcome }): ReactNode {
  const head = (
    <>
      <Th>Executor</Th>
      <Th numeric>Round</Th>
      <Th>Result</Th>
      <Th secondary>Started</Th>
      <Th numeric secondary>
        Seconds
      </Th>
      <Th secondary>Usage</Th>
    </>
  );
  return (
    <Section
      id="trace"
      title="Calls"
      description={`In all: ${usageInWords(run.outcome.usage)}. The prompts and raw outputs are kept on ${run.machine}.`}
    >
      <Table label="Calls" head={head}>
        {run.calls.map((call) => (
          <Tr key={call.id}>
            <Td>
              {call.executor} {!call.seat && <span className="text-muted">moderator</span>}
            </Td>
            <Td numeric>{call.round}</Td>
            <Td className="wrap-anywhere">{[CALL_WORDS[call.status], call.error].filter(Boolean).join(': ')}</Td>
            <Td secondary>
              <Time at={call.started} />
            </Td>
            <Td numeric secondary>
              {secondsOf(call)}
            </Td>
            <Td secondary className="text-muted">
              {usageInWords(call.usage)}
            </Td>
          </Tr>
        ))}
      </Table>
    </Section>
  );
}
