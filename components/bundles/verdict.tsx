import clsx from 'clsx';
import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { InsideLink, TextLink } from '@/components/ui/link';
import { Fact } from '@/components/ui/section';
import { STATUSES, StatusIcon, StatusMark } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { TONE_SURFACE, TONE_TEXT } from '@/components/ui/tone';
import { placesOf } from '@/lib/engine/bundles/places';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { describeMeaning, describeOrigins, hasLaterCommits } from '@/lib/engine/bundles/words';
import { plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { listedCaveats } from './blockers';
import { Cite, Claim, LadderHint } from './claim';
import { WithdrawForm } from './forms';
import { Heads } from './heads';
import { Tally, verdictAppearance } from './marks';
import { countClean } from './places';
import { BeforeAfter, WAIVER_WORDS } from './waiver-parts';

interface VerdictCardProps {
  bundle: Bundle;
  mayWaive: boolean;
  fixed?: boolean;
}

/** `fixed`: a revision, which speaks of the past. */
export function VerdictCard({ bundle, mayWaive, fixed = false }: VerdictCardProps): ReactNode {
  const { task, verdict, verification, frozen } = bundle;
  const { status, word } = verdictAppearance({ ...verdict, frozen });
  const { tone } = STATUSES[status];
  const { gates, ladder } = verification;
  const headlined = verdict.blockers.find(({ why }) => why === verdict.headline);
  const caveats = listedCaveats(verdict);
  const skipped = gates.filter(({ checks }) => checks.some(({ status }) => status === 'skipped'));
  const origins = describeOrigins(verification);
  const places = placesOf(verification);
  const running = !frozen && !fixed && verification.runs.find((run) => run.status === 'running');
  return (
    <section aria-label="Verdict" className={clsx('overflow-hidden rounded-xl border', TONE_SURFACE[tone])}>
      <div className="flex flex-col gap-1.5 p-4 sm:p-5">
        <h2 className={clsx('flex items-center gap-2.5 font-semibold text-2xl tracking-tight', TONE_TEXT[tone])}>
          <StatusIcon status={status} size={26} />
          {word}
        </h2>
        <div className="wrap-anywhere text-base">
          {!frozen && !fixed && <p className="font-semibold text-lg tracking-tight">{describeMeaning(verdict)}</p>}
          {hasLaterCommits(verdict.blockers) && (
            <p className="font-semibold text-lg tracking-tight">Work that came after the finish is not verified.</p>
          )}
          <p>
            <Claim text={verdict.headline} link={headlined?.link ?? {}} gates={gates} />
          </p>
        </div>
        <BeforeAfter edit={headlined?.edit} />
      </div>
      <div className="divide-y border-inherit border-t bg-surface *:px-4 *:py-3 sm:*:px-5">
        {frozen && (
          <Line
            mark={
              <span className="inline-flex items-center gap-1.5 font-medium text-muted">
                <Lock size={14} aria-hidden /> Frozen
              </span>
            }
          >
            <p>
              {frozen.cause === 'merged'
                ? 'Its pull requests were seen merged'
                : frozen.actor
                  ? `${frozen.actor} closed the task`
                  : 'The task was seen closed on its board'}{' '}
              <Time at={frozen.at} />. All below is about the commits that it had then, and covers no later one.
            </p>
          </Line>
        )}
        {verdict.unseen.length > 0 && (
          <Line mark={<StatusMark status="unknown">Out of sight</StatusMark>}>
            {verdict.unseen.map(({ repo, machine, at }) => (
              <p key={repo}>
                The checkout of <span className="font-semibold">{repo}</span> cannot be seen now. It was last seen on{' '}
                {machine} <Time at={at} />.
              </p>
            ))}
          </Line>
        )}
        {verdict.waivers.map((waiver) => (
          <Line key={waiver.id} mark={<StatusMark status="waived">{waiver.edit ? 'Accepted' : 'Waived'}</StatusMark>}>
            <p>
              <Claim text={waiver.why} link={waiver.link} gates={gates} /> <Cite link={waiver.link} />
            </p>
            <BeforeAfter edit={waiver.edit} />

            <blockquote className="whitespace-pre-line border-warn/50 border-l-2 pl-2.5 font-medium">
              {waiver.reason}
            </blockquote>
            <div className="flex flex-wrap items-center justify-between gap-2">
              <p className="text-faint text-xs">
                {waiver.edit ? 'Accepted' : 'Waived'} by {waiver.actor} <Time at={waiver.at} />.
                {!frozen && ` ${WAIVER_WORDS[waiver.edit ? 'accepted' : 'waived']}`}
              </p>
              {mayWaive && <WithdrawForm task={task.id} blocker={waiver.blocker} />}
            </div>
          </Line>
        ))}
        {verdict.lowered && (
          <Line mark={<StatusMark status="caveat">Checked less</StatusMark>}>
            <p>
              {verdict.lowered.text} <Cite link={verdict.caveats.find(({ kind }) => kind === 'lowered')?.link ?? {}} />
            </p>
            <LadderHint ladder={ladder} />
          </Line>
        )}
        {running && (
          <Line mark={<StatusMark status="running" />}>
            <p>
              Gates are running now, so this may change.{' '}
              <InsideLink href={hrefs.run(running.id)}>Follow the run</InsideLink>
            </p>
          </Line>
        )}
        <dl className="flex flex-wrap gap-x-10 gap-y-3">
          <Fact label="Required checks">
            {verification.runs.length + places.length === 0 ? 'None has run' : <Tally {...verification} />}
          </Fact>
          {skipped.length > 0 && (
            <Fact label="Left out">
              <TextLink href="#not-run">{plural(skipped.length, 'gate')} did not run</TextLink>
            </Fact>
          )}
          {origins.length > 0 && <Fact label="Where they ran">{origins.join(', ')}</Fact>}
          {places.length > 0 && (
            <Fact label="From a clean checkout">
              <TextLink href="#places">{countClean(places)}</TextLink>
            </Fact>
          )}
          {caveats.length > 0 && (
            <Fact label="Also read">
              <TextLink href="#caveats">{plural(caveats.length, 'caveat')}</TextLink>
            </Fact>
          )}
          <Fact label="Code last looked at">{verdict.reported ? <Time at={verdict.reported} /> : 'Never'}</Fact>
        </dl>
        <Heads bundle={bundle} />
      </div>
    </section>
  );
}

function Line({ mark, children }: { mark: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="grid gap-x-3 gap-y-1 sm:grid-cols-[7.5rem_1fr]">
      <div>{mark}</div>
      <div className="wrap-anywhere flex min-w-0 flex-col gap-1.5">{children}</div>
    </div>
  );
}
