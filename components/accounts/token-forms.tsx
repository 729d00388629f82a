'use client';

import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Confirm } from '@/components/ui/confirm';
import { Field, HiddenFields, Input, InputField } from '@/components/ui/fields';
import { Form, Refusal, Submit } from '@/components/ui/form';
import { Card, Row } from '@/components/ui/section';
import { LabelledTime, Time } from '@/components/ui/time';
import { useOperationForm } from '@/components/ui/use-form';
import type { createToken, revokeToken, Token } from '@/lib/operations/accounts/tokens';
import type { Role } from '@/lib/operations/roles';
import { LIMITS } from '@/lib/system/limits';
import { RoleField, ShownOnce } from './fields';

interface TokenFormProps {
  roles: Role[];
  role: Role;
  days: number;
  /** The ids of the tokens that have not ended. No other is offered for copying. */
  live: string[];
}

export function TokenForm({ roles, role, days, live }: TokenFormProps): ReactNode {
  const sending = useOperationForm<typeof createToken>('token.create');
  const { done } = sending;

  return (
    <>
      <Card>
        <Form sending={sending} label="Create a token" className="flex flex-col gap-3">
          <div className="grid items-end gap-3 md:grid-cols-[1fr_15rem_8rem_auto]">
            <InputField label="Name" name="name" required autoComplete="off" placeholder="What will use it" />
            <RoleField roles={roles} chosen={role} />
            <Field label="Days it lasts">
              <Input name="days" type="number" required min={1} max={LIMITS.tokenDays} defaultValue={days} />
            </Field>
            <Submit variant="primary">Create the token</Submit>
          </div>
        </Form>
      </Card>
      {done && live.includes(done.id) && (
        <ShownOnce title={`The token “${done.name}” is created.`} secret={done.token} expiresAt={done.expires_at} />
      )}
    </>
  );
}

export function TokenRow({ token, withOwner }: { token: Token; withOwner: boolean }): ReactNode {
  const { id, name, role, present_role, owner, status, expires_at, revoked_at, used_at } = token;
  const sending = useOperationForm<typeof revokeToken>('token.revoke');

  const ended = { revoked: 'Revoked', expired: 'Expired', active: null, suspended: null }[status];
  return (
    <Row>
      <span className="wrap-anywhere font-medium">{name}</span>
      <Badge>{role}</Badge>
      {status === 'suspended' && <Badge tone="warn">Suspended: its owner is no longer an admin</Badge>}
      {status === 'active' && present_role !== role && (
        <Badge tone="warn">Acts as {present_role}, like its owner</Badge>
      )}
      {withOwner && <span className="wrap-anywhere text-muted">{owner}</span>}
      <span className="mr-auto font-mono text-faint text-xs">{id}</span>
      <span className="text-faint">
        {used_at ? <LabelledTime label="Used" at={used_at} /> : 'Never used'}
        {' · '}
        {ended ?? 'Expires'} <Time at={revoked_at ?? expires_at} />
      </span>
      {!ended && (
        <Form label={`Token ${id}`} refusal="placed" sending={sending}>
          <HiddenFields values={{ token: id }} />
          <Confirm
            size="small"
            aria-label={`Revoke ${name}`}
            question={`Revoke the token “${name}”?`}
            consequence="Whatever uses it stops working at once, and needs a new token."
            yes="Revoke"
          />
        </Form>
      )}
      <Refusal reply={sending.reply} />
    </Row>
  );
}
