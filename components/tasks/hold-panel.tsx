'use client';

import { type ReactNode, useActionState } from 'react';
import { move } from '@/components/board/move-actions';
import { MoveOutcome } from '@/components/board/moves';
import { RepoPicker } from '@/components/board/repo-picker';
import { Button } from '@/components/ui/button';
import { Field, HiddenFields, Textarea } from '@/components/ui/fields';
import { More } from '@/components/ui/more';

const WORDS = { claim: 'Claim', release: 'Release', done: 'Mark as done' };
const FORCED_WORDS = { claim: 'Take it over', release: 'Release by force', done: 'Close by force' };

export type Move = keyof typeof WORDS;

interface Props {
  id: string;
  moves: Move[];
  primary: Move | null;
  /** What a lead may force. */
  forced: Move[];
  /** Set while the task has to name its repositories. */
  naming: { repos: string[]; ticked: string[]; held: boolean } | null;
  /** Who holds it. */
  children: ReactNode;
}

/** It stays when its buttons go, so that the answer to the last click has a place. */
export function HoldPanel({ id, moves, primary, forced, naming, children }: Props): ReactNode {
  const [moved, action, pending] = useActionState(move, null);
  const refusal = moved?.ok === false ? moved : null;
  return (
    <section
      id="hold"
      aria-label="Holder"
      className="flex scroll-mt-16 flex-col gap-3 rounded-lg border bg-surface p-4"
    >
      {children}
      {moves.length > 0 && (
        <form action={action} className="flex flex-col gap-3 print:hidden">
          {naming && (
            <>
              <HiddenFields values={{ needs_repos: 'yes' }} />
              <RepoPicker
                legend="Which repositories does it change?"
                {...naming}
                ticked={refusal?.repos ?? naming.ticked}
              />
            </>
          )}
          <div className="flex flex-wrap gap-2">
            {moves.map((name) => (
              <Button
                key={name}
                type="submit"
                name={name}
                value={id}
                variant={name === primary ? 'primary' : 'secondary'}
                disabled={pending}
              >
                {name === 'claim' && naming?.held ? 'Save repositories' : WORDS[name]}
              </Button>
            ))}
          </div>
        </form>
      )}
      {moved && (
        <div role="status" className="wrap-anywhere">
          <MoveOutcome moved={moved} />
        </div>
      )}
      {forced.length > 0 && (
        <More label="As a lead…">
          <form action={action} className="flex flex-col gap-2.5 print:hidden">
            <HiddenFields values={{ force: 'yes' }} />
            <Field label="Why force it?" hint="Your name and reason are recorded. A forced close leads its bundle.">
              <Textarea name="why" rows={2} required defaultValue={refusal?.why} />
            </Field>
            <div className="flex flex-wrap gap-2">
              {forced.map((name) => (
                <Button
                  key={name}
                  type="submit"
                  name={name}
                  value={id}
                  variant="danger"
                  size="small"
                  disabled={pending}
                >
                  {FORCED_WORDS[name]}
                </Button>
              ))}
            </div>
          </form>
        </More>
      )}
    </section>
  );
}
