import type { ReactNode } from 'react';
import { ErrorState } from '@/components/ui/error-state';
import { showCost } from '@/lib/operations/cost/show';
import { load } from '@/lib/server/page';
import { CostSection } from './section';

export async function CostOfTask({ id }: { id: string }): Promise<ReactNode> {
  const loaded = await load(showCost, { id });
  return loaded.ok ? <CostSection task={id} cost={loaded.value.cost} /> : <ErrorState error={loaded.error} />;
}
