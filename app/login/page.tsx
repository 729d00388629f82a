import type { ReactNode } from 'react';
import { ApprovalForm } from '@/components/accounts/approval-form';
import { Notice } from '@/components/ui/notice';
import { Standalone } from '@/components/ui/standalone';
import { confirmationCodeOf, loginRequestSchema, loginRoleFor } from '@/lib/operations/accounts/terminal-login';
import { pageContext } from '@/lib/server/page';

export const metadata = { title: 'Log in a terminal' };

const ROLE_MEANINGS: Record<string, string> = {
  viewer: 'It can read, and change nothing.',
  agent: 'It can claim, ask and send runs in your name. It cannot answer, approve, accept, waive or force.',
};

export default async function LoginPage(props: PageProps<'/login'>): Promise<ReactNode> {
  const { actor } = await pageContext();
  const asked = loginRequestSchema.safeParse(await props.searchParams).data;
  if (!asked) {
    return (
      <Standalone title="Log in a terminal">
        <Notice tone="bad" title="This link is incomplete">
          Run <code>deck login</code> again, and open the whole link that it prints.
        </Notice>
      </Standalone>
    );
  }
  const role = loginRoleFor(asked.kind, actor.role);
  return (
    <Standalone title="Log in a terminal">
      <ApprovalForm request={asked}>
        <p className="wrap-anywhere text-muted">
          A terminal that calls itself <strong className="font-medium text-ink">{asked.machine}</strong> asks to act as{' '}
          <strong className="font-medium text-ink">{actor.name}</strong>. Approve only if you have just run{' '}
          <code className="whitespace-nowrap">deck login</code> yourself, and it shows this code:
        </p>
        <p className="rounded-lg border bg-canvas py-3 text-center font-mono text-2xl tracking-widest">
          {confirmationCodeOf(asked.request)}
        </p>
        <Notice tone={ROLE_MEANINGS[role] ? 'neutral' : 'warn'} title={`A token with the role ${role}`}>
          {ROLE_MEANINGS[role] ?? 'It can do all that you can, and so can any agent that runs in that shell.'}
        </Notice>
      </ApprovalForm>
    </Standalone>
  );
}
