import type { ReactNode } from 'react';
import { Command } from '@/components/ui/command';
import { ListSection, Row } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { type Status, StatusMark } from '@/components/ui/status';
import { Message, MessageLine } from '@/components/ui/text';
import type { AreaReport } from '@/lib/engine/doctor/check-areas';

const MARKS: Record<AreaReport['status'], { status: Status; word: string }> = {
  ok: { status: 'passed', word: 'OK' },
  warning: { status: 'caveat', word: 'Warning' },
  problem: { status: 'failed', word: 'Problem' },
  not_tested: { status: 'not_attempted', word: 'Not tested' },
};

function Mark({ level }: { level: AreaReport['status'] }): ReactNode {
  return (
    <span className="w-24 shrink-0">
      <StatusMark status={MARKS[level].status}>{MARKS[level].word}</StatusMark>
    </span>
  );
}

export function AreaSection({ area: { id, title, findings } }: { area: AreaReport }): ReactNode {
  return (
    <ListSection id={id} title={title}>
      {findings.map(({ level, message, next, source, command }) => (
        <li
          key={`${message} ${source?.file} ${source?.line}`}
          className="flex gap-x-3 gap-y-1 px-3.5 py-3 max-sm:flex-col"
        >
          <Mark level={level} />
          <div className="wrap-anywhere flex min-w-0 flex-col gap-1">
            <MessageLine text={message} className="whitespace-pre-line font-medium" />
            {source && <SourceRef source={source} />}
            <MessageLine text={next} className="whitespace-pre-line text-muted" />
            {command && <Command>{command}</Command>}
          </div>
        </li>
      ))}
    </ListSection>
  );
}

export function AreaList({ areas }: { areas: AreaReport[] }): ReactNode {
  return (
    <ListSection id="areas" title="Every area">
      {areas.map(({ id, title, status, summary, findings }) => (
        <Row key={id} className="items-start!">
          <Mark level={status} />
          {status === 'problem' || status === 'warning' ? (
            <a href={`#${id}`} className="w-28 font-medium underline decoration-line-strong underline-offset-3">
              {title}
            </a>
          ) : (
            <span className="w-28 font-medium">{title}</span>
          )}
          <span className="wrap-anywhere min-w-0 flex-1 basis-64 text-muted">
            {status === 'not_tested' ? (
              <Message text={findings.map(({ message, next }) => `${message} ${next}`).join(' ')} />
            ) : (
              (summary ?? 'could not be read')
            )}
          </span>
        </Row>
      ))}
    </ListSection>
  );
}
