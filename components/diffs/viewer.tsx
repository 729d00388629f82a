import { ChevronRight, ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Pagination } from '@/components/ui/pagination';
import { EmptyLine } from '@/components/ui/section';
import { Tabs } from '@/components/ui/tabs';
import { Code } from '@/components/ui/text';
import type { CheckoutView } from '@/lib/engine/diffs/view';
import { LIMITS } from '@/lib/system/limits';
import { groupsOf, plural } from '@/lib/system/words';
import { type DiffAddress, hrefAt, SELECTED, viewQuery } from './address';
import { DiffKeys, FileFilter, FollowInTree } from './controls';
import { FileDiff } from './file';
import { entriesOf, type Finding, isFlagged, layOut } from './layout';
import { Size, sizeOf } from './marks';
import { type PatchReader, readPage } from './read';
import { createColourer } from './syntax';
import { FileTree } from './tree';
import { visible } from './visible';

interface ViewerProps {
  /** In merge order. */
  checkouts: CheckoutView[];
  findings: Finding[];
  address: DiffAddress;
  reader: PatchReader;
  /** Another tab is open, and only paper shows this. */
  isForPrint: boolean;
  /** What stands beside a checkout's name, such as its branch. */
  describe(checkout: CheckoutView): ReactNode;
}

/** The files of every repository: a tree of them, and one page of their lines. */
export async function DiffViewer({
  checkouts,
  findings,
  address,
  reader,
  isForPrint,
  describe,
}: ViewerProps): Promise<ReactNode> {
  const entries = entriesOf(checkouts, findings);
  const layout = layOut(entries, address);
  const { matching, pages, page, selected } = layout;
  const room = isForPrint ? LIMITS.printedDiffLines : LIMITS.diffPageLines;
  const { shown, error } = await readPage(layout, address, reader, room);
  const colour = createColourer();
  const { place, q, flagged } = address;
  const view = viewQuery(address);
  const flaggedCount = entries.filter(isFlagged).length;
  const asked = address.files.at(-1);
  const tree = !isForPrint && <FileTree layout={layout} address={address} />;
  return (
    <div id="diff" className="grid items-start gap-x-5 gap-y-3 lg:grid-cols-[16rem_minmax(0,1fr)] print:block">
      <DiffKeys />
      <FollowInTree />
      <div className="flex min-w-0 flex-col gap-2 lg:sticky lg:top-3 lg:max-h-[calc(100dvh-1.5rem)] print:hidden">
        <FileFilter path={place.path} query={{ ...place.query, ...view, q: null }} q={q} />
        {(flagged || (flaggedCount > 0 && flaggedCount < entries.length)) && (
          <Tabs
            label="Which files"
            tabs={[
              { label: 'All', count: entries.length, href: hrefAt(place, { ...view, only: null }), current: !flagged },
              {
                label: 'Flagged',
                count: flaggedCount,
                href: hrefAt(place, { ...view, only: 'flagged' }),
                current: flagged,
              },
            ]}
          />
        )}
        <label className="flex w-fit cursor-pointer items-center gap-1 rounded py-1 font-medium text-muted outline-accent has-focus-visible:outline-2 lg:hidden peer relative">
          <input type="checkbox" className="peer sr-only" />
          <ChevronRight size={13} aria-hidden className="peer-checked:rotate-90" />
          List of {plural(matching.length, 'file')}
        </label>
        <div className="min-h-0 overflow-y-auto max-lg:hidden max-lg:peer-has-checked:block">{tree}</div>
        <p className="needs-script px-1.5 text-faint text-xs max-lg:hidden">
          <Code>j</Code> and <Code>k</Code> go from file to file.
        </p>
      </div>
      <div className="flex min-w-0 flex-col gap-5">
        {error && <ErrorState error={error} />}
        {asked !== undefined && !selected && (
          <div id={SELECTED}>
            <Notice>
              <Code>{visible(asked)}</Code> is not among these files. The change may have moved on since the link was
              made.
            </Notice>
          </div>
        )}
        {matching.length === 0 && (
          <EmptyLine>
            No file matches. <TextLink href={hrefAt(place, { since: address.since }, 'diff')}>Show all files</TextLink>
          </EmptyLine>
        )}
        {groupsOf(pages[page - 1] ?? [], ({ checkout }) => checkout.name).map((group) => {
          const { checkout } = group[0];
          return (
            <div key={checkout.name} className="flex min-w-0 flex-col gap-2.5">
              <CheckoutHeading
                checkout={checkout}
                order={checkouts.length > 1 ? checkouts.indexOf(checkout) + 1 : null}
              >
                {describe(checkout)}
              </CheckoutHeading>
              {checkout.source === 'off' && (
                <Notice>The team keeps no source on its server, so only the files are listed.</Notice>
              )}
              {group.map((entry) => (
                <FileDiff
                  key={entry.key}
                  entry={entry}
                  shown={shown.get(entry.key)}
                  address={address}
                  isSelected={entry === selected}
                  colour={colour}
                />
              ))}
            </div>
          );
        })}
        <Pagination
          page={page}
          pageSize={pages.map(({ length }) => length)}
          total={matching.length}
          hrefOf={(to) => hrefAt(place, { ...view, page: to }, 'diff')}
        />
      </div>
    </div>
  );
}

interface HeadingProps {
  checkout: CheckoutView;
  order: number | null;
  children: ReactNode;
}

function CheckoutHeading({ checkout: { name, files, url }, order, children }: HeadingProps): ReactNode {
  return (
    <div className="wrap-anywhere flex min-h-8 flex-wrap items-center gap-x-3 print:break-after-avoid">
      <h3 className="flex items-center gap-2 font-semibold text-base tracking-tight">
        {order && (
          <span
            title="Its place in the merge order"
            className="grid h-5 min-w-5 shrink-0 place-items-center rounded-full bg-ink/7 px-1 text-muted text-xs tabular-nums"
          >
            {order}
          </span>
        )}
        {name}
      </h3>
      <div className="mr-auto min-w-0 text-muted">{children}</div>
      <p className="flex items-center gap-3 text-faint text-xs">
        {plural(files.length, 'file')} <Size {...sizeOf(files)} />
        {url && (
          <a
            href={url}
            rel="noreferrer"
            className="inline-flex items-center gap-1 rounded-xs hover:text-ink print:hidden"
          >
            Compare on the forge <ExternalLink size={12} aria-hidden />
          </a>
        )}
      </p>
    </div>
  );
}
