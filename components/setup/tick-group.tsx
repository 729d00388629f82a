'use client';

import { type ReactNode, useRef } from 'react';
import { Button } from '@/components/ui/button';

const FEW = 4;

/** Checkboxes under a heading. Where they are many, two buttons set them all. */
export function TickGroup({
  title,
  count,
  children,
}: {
  title: string;
  count: number;
  children: ReactNode;
}): ReactNode {
  const group = useRef<HTMLFieldSetElement>(null);
  const setAll = (checked: boolean): void => {
    for (const box of group.current?.querySelectorAll<HTMLInputElement>('[type=checkbox]') ?? []) box.checked = checked;
  };
  return (
    <fieldset ref={group} aria-label={title} className="flex min-w-0 flex-col gap-1.5">
      <div className="flex min-h-7 items-center gap-2">
        <h3 className="wrap-anywhere font-medium">{title}</h3>
        <span className="text-faint tabular-nums">{count}</span>
        {count > FEW && (
          <span className="needs-script ml-auto flex">
            <Button variant="ghost" size="small" onClick={() => setAll(true)}>
              Tick all
            </Button>
            <Button variant="ghost" size="small" onClick={() => setAll(false)}>
              Tick none
            </Button>
          </span>
        )}
      </div>
      {children}
    </fieldset>
  );
}
