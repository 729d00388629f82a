import { rankOf } from '@/lib/operations/roles';
import { pageContext } from '@/lib/server/page';

/** Whose word alone the reader may take back. Null for a lead, who may take back anybody's. */
export async function memberName(): Promise<string | null> {
  const { actor } = await pageContext();
  return rankOf(actor) === 'lead' ? null : actor.name;
}
