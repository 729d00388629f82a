'use client';

import { Search } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { hrefs, withQuery } from '@/lib/text/hrefs';
import { type Found, searchResultsFor, unreadInWords } from './search-results';

const DIALOG = 'palette';
const TYPING_MS = 80;

function open(): void {
  const dialog = document.getElementById(DIALOG);
  if (dialog instanceof HTMLDialogElement && !dialog.open) dialog.showModal();
}

/** A link to the search page, which a script turns into the palette's button. */
export function PaletteLink(): ReactNode {
  return (
    <a
      href={hrefs.search()}
      aria-keyshortcuts="Control+K Meta+K"
      onClick={(event) => {
        event.preventDefault();
        open();
      }}
      className="flex h-11 shrink-0 items-center gap-2.5 rounded-md border bg-surface px-2 text-muted hover:text-ink lg:h-8"
    >
      <Search size={15} aria-hidden className="text-faint" />
      Search
      <kbd aria-hidden className="ml-auto font-sans text-faint text-xs max-lg:hidden">
        Ctrl K
      </kbd>
    </a>
  );
}

/** The answer for the text as it stands; null until it has come. */
function useSearch(text: string): Found | 'failed' | null {
  const [answer, setAnswer] = useState<{ text: string; found: Found | 'failed' } | null>(null);
  useEffect(() => {
    if (!text.trim()) return;
    const stop = new AbortController();
    const timer = setTimeout(async () => {
      const found = await fetch(withQuery('/api/v1/search', { q: text }), { signal: stop.signal })
        .then(async (reply): Promise<Found | 'failed'> => (reply.ok ? reply.json() : 'failed'))
        .catch(() => 'failed' as const);
      if (!stop.signal.aborted) setAnswer({ text, found });
    }, TYPING_MS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [text]);
  return answer?.text === text ? answer.found : null;
}

export function Palette(): ReactNode {
  const router = useRouter();
  const dialog = useRef<HTMLDialogElement>(null);
  const [text, setText] = useState('');
  const [at, setAt] = useState(0);
  const found = useSearch(text);
  const places = searchResultsFor(text, found === 'failed' ? null : found);

  useEffect(() => {
    const onKey = (event: globalThis.KeyboardEvent): void => {
      if (event.key !== 'k' || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      open();
    };
    document.addEventListener('keydown', onKey);
    return () => document.removeEventListener('keydown', onKey);
  }, []);

  const type = (typed: string): void => {
    setText(typed);
    setAt(0);
  };
  const go = (href: string): void => {
    dialog.current?.close();
    router.push(href);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const move = event.key === 'ArrowDown' ? 1 : event.key === 'ArrowUp' ? -1 : 0;
    if ((event.key !== 'Enter' && move === 0) || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (move === 0) {
      go(places[at]?.href ?? hrefs.search({ q: text }));
      return;
    }
    const next = (at + move + places.length) % Math.max(1, places.length);
    setAt(next);
    document.getElementById(`${DIALOG}-${next}`)?.scrollIntoView({ block: 'nearest' });
  };
  const note =
    found === 'failed'
      ? 'The search failed, so only pages are listed.'
      : found
        ? unreadInWords(found) || (places.length > 0 ? '' : 'Nothing matches.')
        : text.trim() && 'Searching…';

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape closes a dialog by itself
    <dialog
      id={DIALOG}
      ref={dialog}
      aria-label="Search"
      onClose={() => type('')}
      onClick={({ target, currentTarget }) => target === currentTarget && currentTarget.close()}
      className="mx-auto mt-[12vh] w-[min(36rem,calc(100vw-1.5rem))] overflow-hidden rounded-xl border bg-surface text-ink shadow-lg backdrop:bg-black/35"
    >
      <input
        role="combobox"
        aria-label="Search"
        aria-expanded={places.length > 0}
        aria-controls={`${DIALOG}-list`}
        aria-activedescendant={places[at] ? `${DIALOG}-${at}` : undefined}
        placeholder="A repository, task, toggle, question or page"
        maxLength={200}
        autoComplete="off"
        spellCheck={false}
        value={text}
        onChange={({ target }) => type(target.value)}
        onKeyDown={onKeyDown}
        className="h-12 w-full border-b bg-transparent px-4 text-[16px] outline-none placeholder:text-faint"
      />
      <div
        id={`${DIALOG}-list`}
        role="listbox"
        aria-label="Results"
        tabIndex={-1}
        hidden={places.length === 0}
        className="max-h-[50vh] overflow-y-auto p-1.5"
      >
        {places.map(({ href, kind, title, detail }, index) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the keys are the combobox's
          <div
            key={href}
            id={`${DIALOG}-${index}`}
            role="option"
            tabIndex={-1}
            aria-selected={index === at}
            onClick={() => go(href)}
            onMouseMove={() => setAt(index)}
            className="flex cursor-pointer items-baseline gap-2 rounded-md px-2.5 py-2 aria-selected:bg-ink/7"
          >
            <span className="wrap-anywhere min-w-0">
              <span className="font-medium">{title}</span> <span className="text-muted">{detail}</span>
            </span>
            <span className="ml-auto shrink-0 text-muted text-xs">{kind}</span>
          </div>
        ))}
      </div>
      <p role="status" className="px-4 py-2.5 text-muted empty:hidden">
        {note}
      </p>
    </dialog>
  );
}
