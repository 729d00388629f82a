import type { ReactNode } from 'react';
import { Rows, Section } from '@/components/ui/section';
import { StatusIcon } from '@/components/ui/status';
import type { Bundle, Caveat, Verdict } from '@/lib/engine/bundle/schema';
import { Cite } from './cite';
import { Claim, LadderHint } from './claim';

/** A lowered level stands beside the verdict instead. */
export const listedCaveats = ({ caveats }: Verdict): Caveat[] => caveats.filter(({ kind }) => kind !== 'lowered');

export function Caveats({ bundle: { task, verdict, verification } }: { bundle: Bundle }): ReactNode {
  const caveats = listedCaveats(verdict);
  if (caveats.length === 0) return null;
  return (
    <Section
      id="caveats"
      title="Caveats"
      count={caveats.length}
      description="What was not checked, and what else to know. None of it blocks the merge."
    >
      <Rows>
        {caveats.map(({ kind, text, link }) => (
          <li key={text} className="flex gap-2.5 px-3.5 py-2.5">
            <span className="pt-0.75">
              <StatusIcon status="caveat" />
            </span>
            <div className="wrap-anywhere min-w-0">
              <p>
                <Claim text={text} link={link} gates={verification.gates} /> <Cite link={link} task={task.id} />
              </p>
              {kind === 'rungs' && !verdict.lowered && <LadderHint ladder={verification.ladder} />}
            </div>
          </li>
        ))}
      </Rows>
    </Section>
  );
}
