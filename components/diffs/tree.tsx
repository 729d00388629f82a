import clsx from 'clsx';
import { ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { LIMITS } from '@/lib/system/limits';
import { groupsOf, plural } from '@/lib/system/words';
import { type DiffAddress, fileAnchor, fileHref } from './address';
import { alarmsIn, type Entry, type Layout, missedIn } from './layout';
import { FileIcon, FindingIcon, GapIcon, Size } from './marks';
import { visible } from './visible';

/** Below this, a folder's path is part of the file's name. */
const MOST_DEPTH = 6;
const ROW = 'flex h-7 items-center gap-1.5 rounded-md px-1.5 -outline-offset-2 hover:bg-ink/5 lg:h-6.5';

/** The files of this page, and as many of those after it as there is room for. */
export function FileTree({ layout, address }: { layout: Layout; address: DiffAddress }): ReactNode {
  const { matching, pages, page, selected } = layout;
  const here = new Set(pages[page - 1]);
  const first = matching.findIndex((entry) => here.has(entry));
  const start = Math.max(0, Math.min(first, matching.length - LIMITS.diffTreeFiles));
  const listed = matching.slice(start, start + LIMITS.diffTreeFiles);

  const leaf = (entry: Entry, name: string): ReactNode => {
    const [alarms, missed] = [alarmsIn(entry), missedIn(entry)];
    const Anchor = here.has(entry) ? 'a' : Link;
    return (
      <li key={entry.key}>
        <Anchor
          href={
            here.has(entry) ? `#${fileAnchor(entry.key)}` : fileHref({ ...address, files: [], whole: [] }, entry.key)
          }
          title={entry.file.path}
          aria-current={entry === selected ? 'true' : undefined}
          className={clsx(ROW, 'aria-[current]:bg-ink/6', !here.has(entry) && 'text-muted')}
        >
          <FileIcon status={entry.file.status} />
          <span className="mr-auto truncate">{visible(name)}</span>
          {alarms[0] && (
            <span role="img" aria-label={plural(alarms.length, 'finding')} title={alarms[0].label}>
              <FindingIcon status={alarms[0].status} size={12} />
            </span>
          )}
          {missed > 0 && (
            <span role="img" aria-label={`No test ran ${plural(missed, 'line')}`} title="Lines that no test ran">
              <GapIcon />
            </span>
          )}
          <Size {...entry.file} />
        </Anchor>
      </li>
    );
  };

  /** `at` is where the names of this level begin in each path. */
  const branch = (entries: Entry[], at: number, depth: number): ReactNode =>
    groupsOf(entries, ({ file: { path } }) => (depth < MOST_DEPTH && folderAt(path, at)) || path.slice(at)).map(
      (group) => {
        const { path } = group[0].file;
        if (depth >= MOST_DEPTH || !folderAt(path, at)) return leaf(group[0], path.slice(at));
        // Folders that hold only one folder share a row.
        let end = at;
        const isShared = (name: string): boolean =>
          name !== '' && group.every(({ file }) => folderAt(file.path, end) === name);
        while (isShared(folderAt(path, end))) end += folderAt(path, end).length;
        return (
          <Folder key={path.slice(0, end)} name={path.slice(at, end - 1)} className="text-muted">
            {branch(group, end, depth + 1)}
          </Folder>
        );
      },
    );

  return (
    <nav aria-label="Files">
      <ul className="flex flex-col gap-1">
        {groupsOf(listed, ({ checkout }) => checkout.name).map((group) => (
          <Folder key={group[0].checkout.name} name={group[0].checkout.name} className="font-semibold">
            {branch(group, 0, 0)}
          </Folder>
        ))}
      </ul>
      {listed.length < matching.length && (
        <p className="px-1.5 pt-2 text-faint text-xs">
          These are files {start + 1}–{start + listed.length} of {matching.length}. The filter finds the others.
        </p>
      )}
    </nav>
  );
}

/** With its slash. Empty where only the file's name is left. */
const folderAt = (path: string, at: number): string => path.slice(at, Math.max(at, path.indexOf('/', at) + 1));

function Folder({ name, className, children }: { name: string; className: string; children: ReactNode }): ReactNode {
  return (
    <li>
      <details open className="not-open:*:first:*:first:-rotate-90">
        <summary title={name} className={clsx(ROW, className, 'list-none [&::-webkit-details-marker]:hidden')}>
          <ChevronDown size={14} aria-hidden className="text-faint" />
          <span className="truncate">{visible(name)}</span>
        </summary>
        <ul className="ml-3 border-l pl-0.5">{children}</ul>
      </details>
    </li>
  );
}
