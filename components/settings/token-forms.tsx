'use client';

import { type ReactNode, useActionState } from 'react';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Field, HiddenFields, Input } from '@/components/ui/fields';
import { Card, Row } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import type { Token } from '@/lib/operations/accounts/tokens';
import type { Role } from '@/lib/operations/roles';
import { LIMITS } from '@/lib/system/limits';
import { makeToken, revoke } from './actions';
import { RoleField } from './role-field';
import { ShownOnce } from './secret';

export function TokenForm({ roles, role, days }: { roles: Role[]; role: Role; days: number }): ReactNode {
  const [state, action, pending] = useActionState(makeToken, null);
  const { result, kept } = state ?? {};
  return (
    <>
      <Card>
        <form action={action} aria-label="Create a token" className="flex flex-col gap-3">
          <div className="grid items-end gap-3 md:grid-cols-[1fr_15rem_8rem_auto]">
            <Field label="Name">
              <Input name="name" required autoComplete="off" placeholder="What will use it" defaultValue={kept?.name} />
            </Field>
            <RoleField roles={roles} chosen={kept?.role ?? role} />
            <Field label="Days it lasts">
              <Input
                name="days"
                type="number"
                required
                min={1}
                max={LIMITS.tokenDays}
                defaultValue={kept?.days ?? days}
              />
            </Field>
            <Button type="submit" variant="primary" disabled={pending}>
              Create the token
            </Button>
          </div>
          {result && !result.ok && <ErrorState error={result.error} />}
        </form>
      </Card>
      {result?.ok && (
        <ShownOnce
          title={`The token “${result.value.name}” is created.`}
          secret={result.value.token}
          expiresAt={result.value.expires_at}
        />
      )}
    </>
  );
}

export function TokenRow({ token, withOwner }: { token: Token; withOwner: boolean }): ReactNode {
  const { id, name, role, present_role, owner, status, expires_at, revoked_at, used_at } = token;
  const [result, action, pending] = useActionState(revoke, null);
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
        {used_at ? (
          <>
            Used <Time at={used_at} />
          </>
        ) : (
          'Never used'
        )}
        {' · '}
        {ended ?? 'Expires'} <Time at={revoked_at ?? expires_at} />
      </span>
      {!ended && (
        <form action={action}>
          <HiddenFields values={{ token: id }} />
          <Button type="submit" size="small" variant="danger" disabled={pending} aria-label={`Revoke ${name}`}>
            Revoke
          </Button>
        </form>
      )}
      {result && !result.ok && (
        <div className="w-full">
          <ErrorState error={result.error} />
        </div>
      )}
    </Row>
  );
}
