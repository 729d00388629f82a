import path from 'node:path';
import type { LinkRequest, RootRequest } from '@/lib/engine/ecosystems/protocol';
import { isOlder } from '@/lib/engine/ecosystems/series';
import { leavingUnchanged } from '@/packs/support/checkout';
import { Failure, seriesOf } from '@/packs/support/script';
import { askMetadata, type Crate, type Metadata } from './cargo';
import { facadesIn } from './facade';

const folderOf = ({ manifest_path }: Crate): string => path.dirname(manifest_path);

/** The copies of a compatible series that are neither the upstream nor a facade of it. */
export const otherCopies = ({ packages }: Metadata, link: LinkRequest, store: string): Crate[] =>
  packages.filter(
    (crate) =>
      crate.name === link.name &&
      !isOlder(seriesOf(crate.version), link.series) &&
      folderOf(crate) !== link.dir &&
      path.dirname(folderOf(crate)) !== facadesIn(store),
  );

export function prove({ links, store }: RootRequest): { proofs: Record<string, string> } {
  const metadata = leavingUnchanged(['Cargo.lock'], () => askMetadata('--all-features', '--offline'));
  const proofOf = (link: LinkRequest): string => {
    const [other] = otherCopies(metadata, link, store);
    if (other) throw new Failure(`Cargo takes ${other.name} ${other.version} from ${other.source ?? folderOf(other)}`);
    const crate = metadata.packages.find((each) => folderOf(each) === link.dir);
    return crate
      ? `cargo metadata takes ${crate.name} ${crate.version} from the upstream's folder, and no other copy`
      : `cargo metadata shows that no feature of this build uses ${link.name}`;
  };
  return { proofs: Object.fromEntries(links.map((link) => [link.name, proofOf(link)])) };
}
