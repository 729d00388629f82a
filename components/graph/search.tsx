'use client';

import Form from 'next/form';
import { useRouter } from 'next/navigation';
import { type ReactNode, useEffect, useRef } from 'react';
import { HiddenFields, SearchInput } from '@/components/ui/fields';
import { hrefs } from '@/lib/text/hrefs';
import type { GraphAddress } from './address';

const TYPING_PAUSE_MS = 200;

/** A plain GET form. With a script it also searches as you type, and "/" leads to it. */
export function GraphSearch({ address }: { address: GraphAddress }): ReactNode {
  const router = useRouter();
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);

  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = address.q ?? '';
  }, [address.q]);

  useEffect(() => {
    function focusOnSlash(event: KeyboardEvent): void {
      if (event.key !== '/' || document.activeElement?.matches('input, textarea, select')) return;
      event.preventDefault();
      input.current?.select();
    }
    document.addEventListener('keydown', focusOnSlash);
    return () => {
      document.removeEventListener('keydown', focusOnSlash);
      clearTimeout(timer.current);
    };
  }, []);

  function searchSoon(q: string): void {
    clearTimeout(timer.current);
    timer.current = setTimeout(
      () => router.replace(hrefs.graph({ ...address, q }), { scroll: false }),
      TYPING_PAUSE_MS,
    );
  }

  return (
    <Form
      action={hrefs.graph()}
      prefetch={false}
      scroll={false}
      role="search"
      onSubmit={() => clearTimeout(timer.current)}
      className="min-w-0 flex-1 basis-40 sm:w-64 sm:flex-none sm:basis-auto"
    >
      <HiddenFields values={{ repo: address.repo, scope: address.scope }} />
      <SearchInput
        ref={input}
        name="q"
        label="Find a repository"
        aria-keyshortcuts="/"
        defaultValue={address.q}
        onChange={(event) => searchSoon(event.target.value)}
      />
    </Form>
  );
}
