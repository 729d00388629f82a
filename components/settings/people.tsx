'use client';

import { type ReactNode, useActionState } from 'react';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Field, HiddenFields, Input } from '@/components/ui/fields';
import { More } from '@/components/ui/more';
import { Notice } from '@/components/ui/notice';
import { Rows } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import type { Person } from '@/lib/operations/accounts/roster';
import type { Role } from '@/lib/operations/roles';
import { type Managed, managePerson } from './actions';
import { LoginsForm } from './logins-form';
import { RoleField } from './role-field';
import { LinkToSend } from './secret';

interface PeopleProps {
  people: Person[];
  /** The caller's name. */
  me: string;
  /** The roles to choose from. Left out for somebody who only reads. */
  roles: readonly Role[] | undefined;
}

function bringIntoView(node: HTMLElement | null): void {
  node?.scrollIntoView({ block: 'nearest' });
}

/** The list holds the answer, because a removal takes its row away. */
export function People({ people, me, roles }: PeopleProps): ReactNode {
  const [result, action, pending] = useActionState(managePerson, null);
  return (
    <>
      {result && (
        <div key={JSON.stringify(result)} ref={bringIntoView}>
          {result.ok ? <Done done={result.value} /> : <ErrorState error={result.error} />}
        </div>
      )}
      <Rows>
        {people.map((person) => (
          <li key={person.name} className="flex flex-col gap-1 px-3.5 py-2.5">
            <Summary person={person} isMe={person.name === me} />
            {roles && person.email && (
              <form action={action} aria-label={`Account of ${person.name}`}>
                <More label="Change or remove">
                  <Controls person={person} roles={roles} pending={pending} />
                </More>
              </form>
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
          <>
            Link expires <Time at={link_expires_at} />
          </>
        ) : signed_in_at ? (
          <>
            Signed in <Time at={signed_in_at} />
          </>
        ) : (
          status === 'invited' && 'Link expired'
        )}
      </span>
    </div>
  );
}

function Controls({ person, roles, pending }: { person: Person; roles: readonly Role[]; pending: boolean }): ReactNode {
  const button = { type: 'submit', name: 'move', disabled: pending } as const;
  return (
    <div className="flex flex-wrap items-end gap-3 pb-2">
      <HiddenFields values={{ person: person.name }} />
      <RoleField roles={roles} chosen={person.role} />
      <Field label="Email">
        <Input name="email" type="email" required autoComplete="off" defaultValue={person.email ?? ''} />
      </Field>
      <Button {...button} value="save" className="mr-auto">
        Save
      </Button>
      <Button {...button} value="link" formNoValidate>
        {person.status === 'invited' ? 'New invitation' : 'Reset the password'}
      </Button>
      <Button {...button} value="remove" variant="danger" formNoValidate>
        Remove, with their tokens
      </Button>
    </div>
  );
}

function Done({ done }: { done: Managed }): ReactNode {
  if ('link' in done) return <LinkToSend {...done} />;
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
