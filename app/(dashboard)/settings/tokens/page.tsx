import type { ReactNode } from 'react';
import { Tokens } from '@/components/accounts/tokens';

export const metadata = { title: 'Tokens' };

export default function TokensPage(): ReactNode {
  return <Tokens everyones />;
}
