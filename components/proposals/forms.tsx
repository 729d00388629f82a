'use client';

import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Diff } from '@/components/ui/diff';
import { Checkbox, Field, HiddenFields, Named, Options, Select } from '@/components/ui/fields';
import { ActionForm, Form, Submit } from '@/components/ui/form';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { ListSection } from '@/components/ui/section';
import { useForm } from '@/components/ui/use-form';
import type { OutputOf } from '@/lib/operations/operation';
import type { showProposal } from '@/lib/operations/proposals/show';
import { plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { type Applied, apply, fromHistory } from './actions';

type Item = OutputOf<typeof showProposal>['items'][number];

interface ApplyFormProps {
  file: string;
  items: Item[];
  packs: string[];
  /** The ids that start ticked; null for someone who may not apply. */
  ticked: string[] | null;
}

export function ApplyForm({ file, items, packs, ticked }: ApplyFormProps): ReactNode {
  const sending = useForm(apply);
  const { reply } = sending;

  const row = (item: Item): ReactNode => <ItemRow key={item.id} item={item} chosen={ticked} />;
  const [sure, unsure] = [items.filter(({ kind }) => kind !== 'unsure'), items.filter(({ kind }) => kind === 'unsure')];
  return (
    <Form sending={sending} label="Apply" className="flex flex-col gap-6">
      <HiddenFields values={{ file }} />
      <Named name="items" label="Proposed" />
      <ListSection id="items" title="Proposed">
        {sure.map(row)}
      </ListSection>
      <ListSection id="unsure" title="Unsure" description={ticked && 'A ticked note becomes a question for the team.'}>
        {unsure.map(row)}
      </ListSection>
      {ticked && items.some(({ declared }) => !declared) && (
        <div className="flex flex-wrap items-end gap-3">
          {packs.length > 0 && (
            <Field label="Into the pack">
              <Select name="into">
                <Options of={packs} />
              </Select>
            </Field>
          )}
          <Submit variant={reply?.value ? 'secondary' : 'primary'}>Preview the ticked items</Submit>
        </div>
      )}
      {reply?.value && <Outcome result={reply.value} items={items} />}
    </Form>
  );
}

function ItemRow({ item, chosen }: { item: Item; chosen: string[] | null }): ReactNode {
  const { id, kind, title, text, evidence, confidence, declared } = item;
  const label = <span className="wrap-anywhere font-medium">{title}</span>;
  return (
    <li className="flex flex-col gap-1.5 px-3.5 py-2.5">
      <div className="flex flex-wrap items-center gap-2">
        {chosen && !declared && kind !== 'toggle' ? (
          <Checkbox name="item" value={id} defaultChecked={chosen.includes(id)} label={label} />
        ) : (
          label
        )}
        {kind !== 'unsure' && <Badge>{kind}</Badge>}
        {confidence && <Badge tone={confidence === 'low' ? 'warn' : 'neutral'}>{confidence} confidence</Badge>}
        {declared && <Badge tone="accent">Declared</Badge>}
        {kind === 'toggle' && <span className="text-muted">A toggle is placed by hand.</span>}
      </div>
      {text && (
        <p className={`wrap-anywhere whitespace-pre-wrap ${kind === 'gate' ? 'font-mono text-xs' : ''}`}>{text}</p>
      )}
      {evidence && <p className="wrap-anywhere whitespace-pre-wrap border-l-2 pl-2.5 text-muted">{evidence}</p>}
    </li>
  );
}

function Outcome({ result, items }: { result: Applied; items: Item[] }): ReactNode {
  const { written, applied, skipped, diff, questions, effect } = result;
  return (
    <div className="flex flex-col gap-3">
      <Notice
        tone={written ? 'accent' : 'neutral'}
        title={`${written ? 'Applied' : 'This would apply'} ${plural(applied.length, 'item')}.`}
      >
        {skipped.map(({ id, why }) => (
          <p key={id}>
            Skipped “{items.find((item) => item.id === id)?.title}”: {why}.
          </p>
        ))}
        {questions.map(({ id, question }, index) => (
          <p key={index}>A question: {id ? <TextLink href={hrefs.question(id)}>{question}</TextLink> : question}</p>
        ))}
      </Notice>
      {diff && <Diff diff={diff} />}
      {!written && applied.length > 0 && (
        <Submit name="effect" value={effect} variant="primary" autoFocus className="w-fit">
          Apply
        </Submit>
      )}
    </div>
  );
}

export function HistoryForm(): ReactNode {
  return (
    <ActionForm label="Find edges" action={fromHistory} className="flex flex-col items-end gap-2">
      <Submit>Find edges in the history</Submit>
    </ActionForm>
  );
}
