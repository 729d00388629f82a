import type { Metadata } from 'next';
import { headers } from 'next/headers';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Command } from '@/components/ui/command';
import { Field, HiddenFields, Input } from '@/components/ui/fields';
import { oneValue, type SearchParams } from '@/components/ui/hrefs';
import { Notice } from '@/components/ui/notice';
import { Standalone } from '@/components/ui/standalone';
import { linkHolder, sessionActor } from '@/lib/server/auth';
import { localDestination } from '@/lib/server/destination';
import { LIMITS } from '@/lib/system/limits';
import { signIn } from './actions';

export const metadata: Metadata = { title: 'Sign in' };

export default async function SignInPage(props: { searchParams: Promise<SearchParams> }): Promise<ReactNode> {
  const query = await props.searchParams;
  const [token, next] = [oneValue(query.token), oneValue(query.next)];
  const holder = token && linkHolder(token);
  if (!holder && (await sessionActor(await headers()))) redirect(localDestination(next));
  return (
    <Standalone title="Sign in to deck">
      {holder ? (
        <Confirmation holder={holder} token={token} next={next} />
      ) : (
        <HowToGetALink spent={Boolean(token ?? query.link)} next={next} />
      )}
    </Standalone>
  );
}

function Confirmation({ holder, ...fields }: { holder: string; token: string; next: string | undefined }): ReactNode {
  return (
    <form action={signIn} className="flex flex-col gap-4">
      <p className="wrap-anywhere text-center text-muted">
        This link signs you in as <span className="font-medium text-ink">{holder}</span>. It works once.
      </p>
      <HiddenFields values={fields} />
      <Button type="submit" variant="primary" autoFocus>
        Sign in
      </Button>
    </form>
  );
}

function HowToGetALink({ spent, next }: { spent: boolean; next: string | undefined }): ReactNode {
  return (
    <>
      {spent && (
        <Notice tone="bad" title="This link is used, expired or incomplete">
          A link works once, for {LIMITS.signInLinkMinutes} minutes.
        </Notice>
      )}
      <p className="text-muted">
        Open the link that the server printed when it started. For a new one, run this in the workspace that it serves:
      </p>
      <Command>deck sign-in</Command>
      <form action={signIn} className="flex flex-col gap-3 border-t pt-4">
        <Field label="Or paste the link here">
          <Input name="token" required autoComplete="off" spellCheck={false} placeholder="…/sign-in?token=…" />
        </Field>
        <HiddenFields values={{ next }} />
        <Button type="submit">Sign in</Button>
      </form>
    </>
  );
}
