'use client';

import { type ReactNode, useEffect, useState } from 'react';
import { exactTime, relativeTime } from './time-words';

const TICK_MS = 30_000;

/** "5 minutes ago", with the exact time on hover. Paper gets the exact time, since it outlives the moment. */
export function Time({ at }: { at: string | number | Date }): ReactNode {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return <span>at an unknown time</span>;
  return (
    <time dateTime={date.toISOString()} title={exactTime(date)} className="whitespace-nowrap">
      <span className="print:hidden" suppressHydrationWarning>
        {relativeTime(date, Date.now())}
      </span>
      <span className="hidden print:inline">{exactTime(date)}</span>
    </time>
  );
}

/** As in "Used 5 minutes ago". */
export function LabelledTime({ label, at }: { label: string; at: string }): ReactNode {
  return (
    <>
      {label} <Time at={at} />
    </>
  );
}
