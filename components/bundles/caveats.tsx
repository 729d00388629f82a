import type { ReactNode } from 'react';
import { Rows, Section } from '@/components/ui/section';
import { StatusIcon } from '@/components/ui/status';
import { Message } from '@/components/ui/text';
import type { Caveat } from '@/lib/engine/bundle/schema';
import { Cite } from './cite';

export function Caveats({ caveats }: { caveats: Caveat[] }): ReactNode {
  if (caveats.length === 0) return null;
  return (
    <Section
      id="caveats"
      title="Caveats"
      count={caveats.length}
      description="What was not checked, and what else to know. None of it blocks the merge."
    >
      <Rows>
        {caveats.map(({ text, link }) => (
          <li key={text} className="flex gap-2.5 px-3.5 py-2.5">
            <span className="pt-0.75">
              <StatusIcon status="caveat" />
            </span>
            <p className="wrap-anywhere min-w-0">
              <Message text={text} /> <Cite link={link} />
            </p>
          </li>
        ))}
      </Rows>
    </Section>
  );
}
