import type { ReactNode } from 'react';
import { linkHolder } from '@/lib/server/auth';
import { signIn } from './actions';

export default async function SignInPage(props: { searchParams: Promise<{ token?: string }> }): Promise<ReactNode> {
  const token = String((await props.searchParams).token ?? '');
  const holder = linkHolder(token);
  if (holder === null) return <main>Run "deck sign-in" for a link that signs you in.</main>;
  return (
    <form action={signIn}>
      <input type="hidden" name="token" value={token} />
      <button type="submit">Sign in as {holder}</button>
    </form>
  );
}
