import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Fact, Facts } from '@/components/ui/section';
import { pageContext } from '@/lib/server/page';

export const metadata: Metadata = { title: 'Settings' };

export default async function AccountPage(): Promise<ReactNode> {
  const { name, email, role } = (await pageContext()).actor;
  return (
    <Facts>
      <Fact label="Name">{name}</Fact>
      {email && <Fact label="Email">{email}</Fact>}
      <Fact label="Role">{role}</Fact>
    </Facts>
  );
}
