'use client';

import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Confirm } from '@/components/ui/confirm';
import { Field, HiddenFields, Input, InputField } from '@/components/ui/fields';
import { Form, InSight, Submit } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { Card, More, Rows } from '@/components/ui/section';
import { LabelledTime } from '@/components/ui/time';
import { useForm, useOperationForm } from '@/components/ui/use-form';
import type { addPerson, Person } from '@/lib/operations/accounts/people';
import type { Role } from '@/lib/operations/roles';
import { type Invited, type ManageResult, managePerson } from './actions';
import { RoleField, ShownOnce } from './fields';
import { LoginsForm } from './settings-forms';

interface PeopleProps {
  people: Person[];
  /** The caller's name. */
  me: string;
  /** The roles to choose from. Left out for somebody who only reads. */
  roles: readonly Role[] | undefined;
}

/** The list holds the answer, because a removal takes its row away. */
export function People({ people, me, roles }: PeopleProps): ReactNode {
  const sending = useForm(managePerson);
  const { reply, done } = sending;
  return (
    <>
      {reply && done && (
        <InSight reply={reply}>
          <ResultNotice done={done} people={people} />
        </InSight>
      )}
      <Rows>
        {people.map((person) => (
          <li key={person.name} className="flex flex-col gap-1 px-3.5 py-2.5">
            <Summary person={person} isMe={person.name === me} />
            {roles && person.email && (
              <Form sending={sending} label={`Account of ${person.name}`}>
                <More label="Change or remove">
                  <Controls person={person} roles={roles} />
                </More>
              </Form>
            )}
            {roles && (
              <LoginsForm
                person={person.name}
                logins={person.logins}
                frame={(fields) => <More label="Tracker logins">{fields}</More>}
              />
            )}
          </li>
        ))}
      </Rows>
    </>
  );
}

function Summary({ person, isMe }: { person: Person; isMe: boolean }): ReactNode {
  const { name, email, role, status, logins, signed_in_at, link_expires_at } = person;
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
      <span className="wrap-anywhere font-medium">{name}</span>
      <Badge>{role}</Badge>
      {isMe && <Badge tone="accent">You</Badge>}
      {status === 'invited' && <Badge tone="warn">Invited</Badge>}
      <span className="wrap-anywhere mr-auto text-muted">
        {[email ?? "This machine's owner", ...Object.entries(logins).map(([type, id]) => `${id} on ${type}`)].join(
          ' · ',
        )}
      </span>
      <span className="text-faint">
        {link_expires_at ? (
          <LabelledTime label="Link expires" at={link_expires_at} />
        ) : signed_in_at ? (
          <LabelledTime label="Signed in" at={signed_in_at} />
        ) : (
          status === 'invited' && 'Link expired'
        )}
      </span>
    </div>
  );
}

function Controls({ person, roles }: { person: Person; roles: readonly Role[] }): ReactNode {
  const button = { name: 'move' } as const;
  return (
    <div className="flex flex-wrap items-end gap-3 pb-2">
      <HiddenFields values={{ person: person.name }} />
      <RoleField roles={roles} chosen={person.role} />
      <Field label="Email">
        <Input name="email" type="email" required autoComplete="off" defaultValue={person.email ?? ''} />
      </Field>
      <Submit {...button} value="save" className="mr-auto">
        Save
      </Submit>
      <Submit {...button} value="link" formNoValidate>
        {person.status === 'invited' ? 'New invitation' : 'Reset the password'}
      </Submit>
      <Confirm
        {...button}
        value="remove"
        question={`Remove ${person.name}?`}
        consequence="Their sessions, tokens and links end at once, and a new invitation brings none of them back. Their records stay."
        yes="Remove"
      />
    </div>
  );
}

function ResultNotice({ done, people }: { done: ManageResult; people: Person[] }): ReactNode {
  if ('link' in done) return <LinkToSend {...done} people={people} />;
  if ('revoked_tokens' in done) {
    return (
      <Notice tone="good" title={`${done.name} is removed.`}>
        {done.revoked_tokens.length > 0 && `Revoked with them: ${done.revoked_tokens.join(', ')}.`}
      </Notice>
    );
  }
  const { person, suspended_tokens: suspended } = done;
  return (
    <Notice
      tone={suspended.length > 0 ? 'warn' : 'good'}
      title={`${person.name} (${person.email}) has the role ${person.role}.`}
    >
      {suspended.length > 0 && `These ci tokens stop working until an admin replaces them: ${suspended.join(', ')}.`}
    </Notice>
  );
}

export function InviteForm({ roles, people }: { roles: readonly Role[]; people: Person[] }): ReactNode {
  const sending = useOperationForm<typeof addPerson>('people.add');
  const { done } = sending;

  return (
    <>
      <Card>
        <Form sending={sending} label="Invite a person" className="flex flex-col gap-3">
          <div className="grid items-end gap-3 md:grid-cols-[1fr_1fr_15rem_auto]">
            <InputField label="Name" name="name" required autoComplete="off" />
            <InputField label="Email" name="email" type="email" required autoComplete="off" />
            <RoleField roles={roles} chosen="member" />
            <Submit variant="primary">Invite</Submit>
          </div>
        </Form>
      </Card>
      {done && <LinkToSend {...done} people={people} />}
    </>
  );
}

/** Only while it works: a removal, a newer link or its use ends it. */
function LinkToSend({ person, link, people }: Invited & { people: Person[] }): ReactNode {
  if (!people.some(({ name, link_expires_at }) => name === person.name && link_expires_at === link.expires_at))
    return null;
  const title = `Send this link to ${person.name}. It works once.`;
  return <ShownOnce title={title} secret={link.url} expiresAt={link.expires_at} />;
}
