import type { ReactNode } from 'react';
import { quote } from 'shlex';
import { Badge } from '@/components/ui/badge';
import { Diff } from '@/components/ui/diff';
import { Card, EmptyLine, More, Row, Rows, Section } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Code } from '@/components/ui/text';
import { Time } from '@/components/ui/time';
import { DRIFT_WORDS, type Drift, isUnsaved } from '@/lib/engine/mounts/drift';
import type { MountReport } from '@/lib/engine/mounts/report';
import { listOf, plural } from '@/lib/system/words';

const FILES_LISTED = 100;

export function TaskMounts({ id, done, mounts }: { id: string; done: boolean; mounts: MountReport[] }): ReactNode {
  if (done && mounts.length === 0) return null;
  return (
    <Section id="mounts" title="Mounted for agents">
      {mounts.length === 0 && (
        <EmptyLine>
          Nothing is mounted. <Code>deck mount --task {quote(id)}</Code> gives an agent the team's rules and skills.
        </EmptyLine>
      )}
      {mounts.map((mount) => (
        <Mount key={mount.machine} task={id} mount={mount} />
      ))}
    </Section>
  );
}

function Mount({ task, mount }: { task: string; mount: MountReport }): ReactNode {
  const { machine, at, since, agents, files, drift, leftover } = mount;
  const unsaved = drift.filter(isUnsaved).length;
  return (
    <Card flush>
      <div className="flex flex-col gap-2 px-3.5 py-2.5">
        <p className="wrap-anywhere">
          <span className="font-medium">{leftover ? 'Left by the unmount' : plural(files.length, 'file')}</span> on{' '}
          {machine}, for {listOf(agents)}.{' '}
          <span className="text-muted">
            {since && (
              <>
                Mounted <Time at={since} />,{' '}
              </>
            )}
            looked at <Time at={at} />.
          </span>
        </p>
        <p className="text-muted">
          {unsaved > 0 ? (
            <>
              {plural(unsaved, 'file is', 'files are')} not saved. <Code>deck save --task {quote(task)}</Code> carries
              edits into the packs.
            </>
          ) : (
            'No edit waits to be saved.'
          )}
        </p>
        {files.length > 0 && (
          <More label="The files">
            <Rows>
              {files.slice(0, FILES_LISTED).map(({ path, kind, pack }) => (
                <Row key={`${path} ${pack}`}>
                  <Badge>{kind === 'file' ? 'brief' : kind}</Badge>
                  <span className="wrap-anywhere min-w-0 flex-1 font-mono text-xs">{path}</span>
                  <span className="text-muted">{pack}</span>
                </Row>
              ))}
              {files.length > FILES_LISTED && <Row className="text-muted">and {files.length - FILES_LISTED} more</Row>}
            </Rows>
          </More>
        )}
      </div>
      {drift.slice(0, FILES_LISTED).map((each) => (
        <Drifted key={each.path} drift={each} />
      ))}
    </Card>
  );
}

function Drifted({ drift: { state, path, why, diff } }: { drift: Drift }): ReactNode {
  const status =
    state === 'conflict' ? 'blocked' : state === 'outdated' ? 'stale' : state === 'gone' ? 'missing' : 'caveat';
  return (
    <div className="flex flex-col gap-2 border-t px-3.5 py-2.5">
      <p className="flex flex-wrap items-center gap-x-3">
        <StatusMark status={status}>{DRIFT_WORDS[state]}</StatusMark>
        <span className="wrap-anywhere font-mono text-xs">{path}</span>
      </p>
      {why && <p className="text-muted first-letter:uppercase">{why}.</p>}
      {diff && <Diff diff={diff} />}
    </div>
  );
}
