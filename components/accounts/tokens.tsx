import type { ReactNode } from 'react';
import { ErrorState } from '@/components/ui/error-state';
import { More, Rows, Section } from '@/components/ui/section';
import { DEFAULT_TOKEN_DAYS, listTokens, type Token } from '@/lib/operations/accounts/tokens';
import { covers, roleSchema } from '@/lib/operations/roles';
import { load, pageContext } from '@/lib/server/page';
import { plural } from '@/lib/system/words';
import { TokenForm, TokenRow } from './token-forms';

const isEnded = ({ status }: Token): boolean => status === 'revoked' || status === 'expired';

/** The caller's own tokens, or with `everyones` all that they may see. */
export async function Tokens({ everyones = false }: { everyones?: boolean }): Promise<ReactNode> {
  const [listed, { actor }] = [await load(listTokens, {}), await pageContext()];
  if (!listed.ok) return <ErrorState error={listed.error} />;
  const tokens = listed.value.tokens.filter(({ owner }) => everyones || owner === actor.name).toReversed();
  const [live, ended] = [tokens.filter((token) => !isEnded(token)), tokens.filter(isEnded)];
  const roles = roleSchema.options.filter((role) => covers(actor.role, role));
  const role = roles.find((each) => each === (everyones ? 'ci' : 'agent')) ?? 'viewer';
  const rows = (some: Token[]): ReactNode => (
    <Rows empty="No token is in use.">
      {some.map((token) => (
        <TokenRow key={token.id} token={token} withOwner={everyones} />
      ))}
    </Rows>
  );
  return (
    <Section
      title={everyones ? 'Tokens' : 'Your tokens'}
      count={live.length}
      description="For the CLI, agents and pipelines. A token never outranks its owner, and ends when they are removed."
    >
      <TokenForm
        roles={roles}
        role={role}
        days={DEFAULT_TOKEN_DAYS}
        live={listed.value.tokens.flatMap((token) => (isEnded(token) ? [] : token.id))}
      />
      {rows(live)}
      {ended.length > 0 && <More label={plural(ended.length, 'ended token')}>{rows(ended)}</More>}
    </Section>
  );
}
