import type { RootRequest, StepAnswer } from '@/lib/engine/ecosystems/protocol';
import { isInCheckout, leavingUnchanged } from '@/packs/support/checkout';
import { askTool } from '@/packs/support/script';
import { go, goFilesOf, isVendored, withSums, workFile } from './go';

export function prepare(request: RootRequest): Partial<StepAnswer> {
  // A person's own go.work, by a variable or in a folder above the stage, leads to their checkouts.
  const found = askTool('go', ['env', 'GOWORK']).trim();
  const isForeign = found !== '' && found !== 'off' && !isInCheckout(found);
  const vars: StepAnswer['vars'] = isForeign ? { GOWORK: workFile() ?? 'off' } : {};
  // With links the download is left to `link`, since a pinned version may not be published yet.
  if (request.links.length > 0) return { vars };
  // Listing the module fails where the vendor folder does not match go.mod.
  if (isVendored()) go(['list', '-mod=vendor', '-e', './...']);
  else leavingUnchanged(withSums(goFilesOf(request)), () => go(['mod', 'download']));
  return { vars, edited: workFile() ? ['go.work.sum'] : [] };
}
