import type { ReactNode } from 'react';
import { InviteForm, People } from '@/components/accounts/people';
import { ErrorState } from '@/components/ui/error-state';
import { Fact, Facts, Section } from '@/components/ui/section';
import { Code } from '@/components/ui/text';
import { addPerson, listPeople } from '@/lib/operations/accounts/people';
import { PERSON_ROLES } from '@/lib/operations/roles';
import { load, may, pageContext } from '@/lib/server/page';
import { runtime } from '@/lib/server/runtime';
import { serverSignOn } from '@/lib/server/sign-on';
import { SIGN_ON_CALLBACK } from '@/lib/system/sign-on';

export const metadata = { title: 'People' };

export default async function PeoplePage(): Promise<ReactNode> {
  const listed = await load(listPeople, {});
  if (!listed.ok) return <ErrorState error={listed.error} />;
  const people = listed.value.people.filter(({ status }) => status !== 'removed');
  const roles = (await may(addPerson)) ? PERSON_ROLES : undefined;
  return (
    <>
      {roles && (
        <Section title="Invite a person" description="deck sends no mail: it gives you a link to pass on.">
          <InviteForm roles={roles} people={people} />
        </Section>
      )}
      <Section title="People" count={people.length}>
        <People people={people} me={(await pageContext()).actor.name} roles={roles} />
      </Section>
      {roles && <SignOnFacts />}
    </>
  );
}

function SignOnFacts(): ReactNode {
  const signOn = serverSignOn();
  const off = (
    <>
      Off. Start the server with <Code>DECK_OIDC_ISSUER</Code>, <Code>DECK_OIDC_CLIENT_ID</Code> and{' '}
      <Code>DECK_OIDC_CLIENT_SECRET</Code>.
    </>
  );
  return (
    <Section title="Single sign-on" description={signOn ? 'It lets in invited people whose email is verified.' : off}>
      <Facts>
        {signOn && <Fact label="Issuer">{signOn.issuer}</Fact>}
        {signOn && <Fact label="Client id">{signOn.clientId}</Fact>}
        <Fact label="Redirect URI for the provider">{runtime().address + SIGN_ON_CALLBACK}</Fact>
      </Facts>
    </Section>
  );
}
