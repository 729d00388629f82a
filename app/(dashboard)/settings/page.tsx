import type { ReactNode } from 'react';
import { ChangePasswordForm, LoginsForm } from '@/components/accounts/settings-forms';
import { Tokens } from '@/components/accounts/tokens';
import { ErrorState } from '@/components/ui/error-state';
import { Card, Fact, Facts, Section } from '@/components/ui/section';
import { listPeople } from '@/lib/operations/accounts/people';
import { load, pageContext } from '@/lib/server/page';

export const metadata = { title: 'Settings' };

export default async function AccountPage(): Promise<ReactNode> {
  const { name, email, role, logins = {} } = (await pageContext()).actor;
  const listed = await load(listPeople, {});
  if (!listed.ok) return <ErrorState error={listed.error} />;
  const hasPassword = listed.value.people.some((person) => person.name === name && person.has_password);
  return (
    <>
      <Facts>
        <Fact label="Name">{name}</Fact>
        {email ? <Fact label="Email">{email}</Fact> : <Fact label="Account">This machine's owner</Fact>}
        <Fact label="Role">{role}</Fact>
      </Facts>
      <Section title="Tracker logins" description="When you claim a ticket, it is assigned to this account.">
        <Card>
          <LoginsForm logins={logins} />
        </Card>
      </Section>
      <Tokens />
      {email && (
        <Section title="Password">
          <Card>
            <ChangePasswordForm email={email} hasPassword={hasPassword} />
          </Card>
        </Section>
      )}
    </>
  );
}
