import type { ReactNode } from 'react';
import { WritesOff } from '@/components/toggles/notices';
import { Section } from '@/components/ui/section';
import { weightSchema } from '@/lib/engine/consultations/consultation';
import type { AnswerFormEntry } from '@/lib/operations/consultations/show';
import { classifyConsultation } from '@/lib/operations/consultations/triage';
import { rankOf } from '@/lib/operations/roles';
import { areWritesOff } from '@/lib/operations/shared/holders';
import { pageContext } from '@/lib/server/page';
import { ClassifyForm, DeferForm } from './triage-forms';

/** What can be done with an open question besides answering it. */
export async function Triage({ entry }: { entry: AnswerFormEntry }): Promise<ReactNode> {
  const { id, state, weight, affects, carried_over, deferred_to, decision, may_answer } = entry;
  const context = await pageContext();
  if (state !== 'open' || !classifyConsultation.roles.includes(context.actor.role)) return null;
  const isLeads = entry.weighed?.role === 'lead' && rankOf(context.actor) !== 'lead';
  const isFixed = weight === 'blocking' && (affects.length > 0 || !may_answer || isLeads);
  const weights = weightSchema.options.filter(
    (each) => each !== weight && !(carried_over && each === 'design') && (entry.task !== null || each !== 'blocking'),
  );
  return (
    <>
      {!isFixed && (
        <Section
          title="Must the work wait for it?"
          description="An open blocking question blocks the bundle. Any other is a caveat."
        >
          <ClassifyForm id={id} weights={weights} />
        </Section>
      )}
      {weight === 'deferrable' && !deferred_to && (
        <Section title="Put it on the board" description="It becomes a small task, which other work can wait for.">
          {areWritesOff(context) ? <WritesOff /> : <DeferForm id={id} decision={decision} />}
        </Section>
      )}
    </>
  );
}
