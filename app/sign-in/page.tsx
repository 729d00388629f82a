import { headers } from 'next/headers';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { signIn } from '@/components/accounts/sign-in-actions';
import { ChoosePasswordForm, PasswordForm } from '@/components/accounts/sign-in-forms';
import { Or, SignOnButton, SignOnFailure } from '@/components/accounts/sign-on';
import { Command } from '@/components/ui/command';
import { Field, HiddenFields, Input } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { More } from '@/components/ui/section';
import { Standalone } from '@/components/ui/standalone';
import { arePasswordsUsed, type LinkHolder, linkHolder, sessionActor } from '@/lib/server/auth';
import { localDestination, SIGN_IN } from '@/lib/server/destination';
import { serverSignOn } from '@/lib/server/sign-on';
import { oneValue } from '@/lib/text/hrefs';

export const metadata = { title: 'Sign in' };

export default async function SignInPage(props: PageProps<'/sign-in'>): Promise<ReactNode> {
  const query = await props.searchParams;
  const [token, next, error] = [oneValue(query.token), oneValue(query.next), oneValue(query.error)];
  const holder = token && linkHolder(token);
  if (holder) return <LinkPage holder={holder} token={token} next={next} />;
  if (await sessionActor(await headers())) redirect(localDestination(next));
  const [signOn, passwords] = [serverSignOn(), arePasswordsUsed()];
  return (
    <Standalone title="Sign in to deck">
      {(token ?? query.link) && (
        <Notice tone="bad" title="This link is used, expired or incomplete">
          A link works once. If it was an invitation or a reset, ask an admin for a new one.
        </Notice>
      )}
      {query.unsent && (
        <Notice tone="bad" title="You are signed out, so nothing was saved">
          <a href={SIGN_IN} target="_blank" rel="noopener" className="text-accent underline">
            Sign in in a new tab
          </a>
          . Then press Back in this one, where your browser puts back what you entered, and send it again.
        </Notice>
      )}
      {signOn && error && <SignOnFailure code={error} />}
      {signOn && <SignOnButton name={signOn.name} next={next} />}
      {signOn && passwords && <Or />}
      {passwords && <PasswordForm next={next} secondary={signOn !== null} />}
      {signOn || passwords ? (
        <More label="No account, or no way in?">
          <div className="flex flex-col gap-4">
            <p className="text-muted">An admin can send you an invitation, or a link to choose a new password.</p>
            <OwnersLink next={next} lead="If you run this server, get a link in the workspace that it serves:" />
          </div>
        </More>
      ) : (
        <OwnersLink
          next={next}
          lead="Open the link that the server printed when it started. For a new one, run this in the workspace that it serves:"
        />
      )}
    </Standalone>
  );
}

function LinkPage({ holder, ...fields }: { holder: LinkHolder; token: string; next: string | undefined }): ReactNode {
  const name = <span className="font-medium text-ink">{holder.name}</span>;
  if (holder.kind === 'sign_in') {
    return (
      <Standalone title="Sign in to deck">
        <ActionForm action={signIn} label="Sign in by link" className="flex flex-col gap-4">
          <p className="wrap-anywhere text-center text-muted">This link signs you in as {name}. It works once.</p>
          <HiddenFields values={fields} />
          <Submit variant="primary" autoFocus>
            Sign in
          </Submit>
        </ActionForm>
      </Standalone>
    );
  }
  const isInvitation = holder.kind === 'invitation';
  const signOn = isInvitation ? serverSignOn() : null;
  return (
    <Standalone title={isInvitation ? 'Join your team on deck' : 'Choose a new password'}>
      <p className="wrap-anywhere text-center text-muted">
        {isInvitation ? (
          <>
            You are invited as {name}, with the role {holder.role}.
          </>
        ) : (
          <>This signs {name} out everywhere else.</>
        )}
      </p>
      {signOn && <SignOnButton name={signOn.name} next={fields.next} />}
      {signOn && <Or />}
      <ChoosePasswordForm {...fields} email={holder.email} secondary={signOn !== null} />
    </Standalone>
  );
}

function OwnersLink({ lead, next }: { lead: string; next: string | undefined }): ReactNode {
  return (
    <>
      <p className="text-muted">{lead}</p>
      <Command>deck sign-in</Command>
      <ActionForm action={signIn} label="Sign in by link" className="flex flex-col gap-3 border-t pt-4">
        <Field label="Or paste the link here">
          <Input name="token" required autoComplete="off" spellCheck={false} placeholder="…/sign-in?token=…" />
        </Field>
        <HiddenFields values={{ next }} />
        <Submit>Sign in</Submit>
      </ActionForm>
    </>
  );
}
