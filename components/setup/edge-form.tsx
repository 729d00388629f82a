'use client';

import type { ReactNode } from 'react';
import { Field, Options, Select } from '@/components/ui/fields';
import { Form, Refusal, Submit } from '@/components/ui/form';
import { useForm } from '@/components/ui/use-form';
import { addEdgeOrOffer } from './actions';

const INSTEAD = { coupling: 'Couple them instead', edge: 'Replace the coupling' };

export function EdgeForm({ repos }: { repos: string[] }): ReactNode {
  const sending = useForm(addEdgeOrOffer);
  const { reply } = sending;
  const options = <Options of={repos} />;
  return (
    <Form sending={sending} label="Add an edge" refusal="placed" className="flex flex-col gap-3">
      <div className="grid items-end gap-3 sm:grid-cols-[1fr_1fr_1fr_auto]">
        <Field label="A change to">
          <Select name="from">{options}</Select>
        </Field>
        <Select name="relation" aria-label="Relation">
          <option value="impacts">can break</option>
          <option value="couples">is coupled to</option>
        </Select>
        <Select name="to" aria-label="Other repository" defaultValue={repos[1]}>
          {options}
        </Select>
        <Submit className="w-fit">Add this edge</Submit>
      </div>
      <Refusal
        reply={reply}
        action={
          reply?.value && (
            <Submit name="instead" value="yes" size="small">
              {INSTEAD[reply.value]}
            </Submit>
          )
        }
      />
    </Form>
  );
}
