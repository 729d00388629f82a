import type { ReactNode } from 'react';
import { ListSection } from '@/components/ui/section';
import { StatusIcon } from '@/components/ui/status';
import type { Bundle } from '@/lib/engine/bundles/schema';
import type { Caveat, Verdict } from '@/lib/engine/verdict/schema';
import { Cite, Claim, LadderHint } from './claim';

/** A lowered level, and how an unverified task ended, stand in the verdict instead. */
export const listedCaveats = ({ caveats, headline }: Verdict): Caveat[] =>
  caveats.filter(({ kind, text }) => kind !== 'lowered' && text !== headline);

export function Caveats({ bundle: { task, verdict, verification } }: { bundle: Bundle }): ReactNode {
  const caveats = listedCaveats(verdict);
  return (
    <ListSection
      id="caveats"
      title="Caveats"
      description="What was not checked, and what else to know. None of it is a blocker."
    >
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
    </ListSection>
  );
}
