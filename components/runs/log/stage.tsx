import type { ReactNode } from 'react';
import { PackageLinks } from '@/components/runs/links';
import { More } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { describePackage, PLACE_WORDS } from '@/lib/engine/bundles/places';
import type { Cell } from '@/lib/engine/runs/run-view';
import { listOf, plural, unique } from '@/lib/system/words';

const LINKS_IN_SIGHT = 4;

/** What the stage gave one check. */
export function CellStage({ cell: { stage, status } }: { cell: Cell }): ReactNode {
  if (!stage) return null;
  const { links, tools, carried, as_pinned } = stage;
  const list = <PackageLinks links={links} />;
  const linked = links.length > LINKS_IN_SIGHT ? <More label={plural(links.length, 'link')}>{list}</More> : list;
  return (
    <dl className="wrap-anywhere grid gap-x-4 border-b px-3.5 py-2.5 text-xs leading-5 sm:grid-cols-[auto_1fr] sm:gap-y-1">
      <Entry label={PLACE_WORDS.clean}>
        {tools.length > 0 ? `With ${listOf(tools, tools.length)}` : 'No tool version was recorded'}
      </Entry>
      {links.length > 0 &&
        // Its links may be just what could not be made or proved.
        (status === 'blocked' ? (
          <Entry label="Needs a link to">{listOf(unique(links.map(describePackage)))}</Entry>
        ) : (
          <Entry label="Linked">{linked}</Entry>
        ))}
      {as_pinned && (
        <Entry label="With the versions that it pins">
          {as_pinned.passed ? (
            <StatusMark status="passed" />
          ) : (
            <>
              <StatusMark status="pending">Passes only linked</StatusMark>
              <p className="text-muted">Without its links, {as_pinned.reason}.</p>
            </>
          )}
        </Entry>
      )}
      {carried.length > 0 && <Entry label="Carried from the machine">{listOf(carried, 20)}</Entry>}
    </dl>
  );
}

function Entry({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="text-faint max-sm:not-first:mt-1.5">{label}</dt>
      <dd className="min-w-0">{children}</dd>
    </>
  );
}
