'use client';

import { useRouter } from 'next/navigation';
import { type ReactNode, useEffect, useRef } from 'react';
import { HiddenFields, SearchInput } from '@/components/ui/fields';
import { hrefs, type Query, withQuery } from '@/lib/text/hrefs';

const TYPING_MS = 250;

/** Filters as one types. Without a script, Enter sends it. */
export function FileFilter({ path, query, q }: { path: string; query: Query; q: string }): ReactNode {
  const router = useRouter();
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = q;
  }, [q]);
  useEffect(() => () => clearTimeout(timer.current), []);
  const filter = (): void => {
    clearTimeout(timer.current);
    timer.current = undefined;
    router.replace(withQuery(path, { ...query, q: input.current?.value }), { scroll: false });
  };
  const filterSoon = (): void => {
    clearTimeout(timer.current);
    timer.current = setTimeout(filter, TYPING_MS);
  };
  return (
    <form action={hrefs.diffOn(path)} aria-label="Filter the files" className="min-w-0">
      <HiddenFields values={query} />
      <SearchInput
        ref={input}
        name="q"
        label="Filter by path or owner"
        aria-keyshortcuts="/"
        defaultValue={q}
        onChange={filterSoon}
        // Left to its timer, it would undo the click that took the focus.
        onBlur={() => timer.current && filter()}
      />
    </form>
  );
}

/** What a script adds to the diff: keys for the next and the previous file, and selecting a line in place. */
export function DiffKeys(): null {
  const router = useRouter();
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const isTyping = document.activeElement?.matches('input:not([type=checkbox]), textarea, select');
      const diff = document.getElementById('diff');
      if (isTyping || event.metaKey || event.ctrlKey || event.altKey || !diff?.offsetParent) return;
      if (event.key === 'j' || event.key === 'k') goToFile(diff, event.key === 'j');
      if (event.key !== '/') return;
      event.preventDefault();
      diff.querySelector<HTMLInputElement>('input[name=q]')?.select();
    };
    const onClick = (event: MouseEvent): void => {
      const link = event.target instanceof HTMLAnchorElement ? event.target : null;
      if (!link?.matches('#diff .diff-line > a') || event.metaKey || event.ctrlKey || event.shiftKey) return;
      event.preventDefault();
      // The link names only its own line. What else is unfolded or filtered stays so.
      const [to, now] = [new URL(link.href), new URL(location.href)];
      const file = to.searchParams.get('file') ?? '';
      now.searchParams.delete('file', file);
      now.searchParams.append('file', file);
      now.searchParams.set('line', to.searchParams.get('line') ?? '');
      router.replace(now.pathname + now.search + to.hash, { scroll: false });
    };
    document.addEventListener('keydown', onKey);
    document.addEventListener('click', onClick);
    return () => {
      document.removeEventListener('keydown', onKey);
      document.removeEventListener('click', onClick);
    };
  }, [router]);
  return null;
}

/** From the file that has the focus, if that is in view: the last ones of a page cannot scroll to the top. */
function goToFile(diff: HTMLElement, isForward: boolean): void {
  const files = [...diff.querySelectorAll<HTMLElement>('[data-file]')];
  const inView = files.filter((file) => {
    const { top, bottom } = file.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  });
  const focused = inView.find((file) => file.contains(document.activeElement));
  const from = focused ?? inView[0] ?? files[0];
  if (!from) return;
  const isUnreached = !focused && isForward && from.getBoundingClientRect().top > 0;
  const next = isUnreached ? from : files[files.indexOf(from) + (isForward ? 1 : -1)];
  next?.scrollIntoView();
  next?.querySelector<HTMLElement>('h4 a')?.focus({ preventScroll: true });
  if (!next) diff.querySelector<HTMLElement>(`a[rel=${isForward ? 'next' : 'prev'}]`)?.click();
}

/** How far below the top of the screen a file counts as the one that is being read. */
const READING_LINE = 80;

/** Marks in the tree the file that is being read, and keeps that in view. */
export function FollowInTree(): null {
  // After each drawing, since the files may be others.
  useEffect(() => {
    const follow = (): void => {
      const files = [...document.querySelectorAll('#diff [data-file]')];
      const file = files.find((each) => each.getBoundingClientRect().bottom > READING_LINE);
      const tree = document.querySelector('#diff nav[aria-label=Files]')?.parentElement;
      const link = file && tree?.querySelector(`a[href="#${file.id}"]`);
      if (!tree || !link || link.hasAttribute('aria-current')) return;
      for (const other of tree.querySelectorAll('[aria-current]')) other.removeAttribute('aria-current');
      link.setAttribute('aria-current', 'true');
      const [row, frame] = [link.getBoundingClientRect(), tree.getBoundingClientRect()];
      if (row.height > 0 && (row.top < frame.top || row.bottom > frame.bottom))
        tree.scrollBy(0, row.top - frame.top - frame.height / 2);
    };
    follow();
    addEventListener('scroll', follow, { passive: true });
    return () => removeEventListener('scroll', follow);
  });
  return null;
}
