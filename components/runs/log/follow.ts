import { useRouter } from 'next/navigation';
import { useEffect, useState } from 'react';
import type { OutputOf } from '@/lib/operations/operation';
import type { readLog } from '@/lib/operations/runs/log';

export type LogReply = OutputOf<typeof readLog>;

const POLL_MS = 1000;

/** The end of a running gate's log, as it grows. `lost` is set while the server does not answer. */
export function useFollowed(drawn: LogReply, source: string): { page: LogReply; following: boolean; lost: boolean } {
  const router = useRouter();
  const [polled, setPolled] = useState<LogReply | null>(null);
  const [lost, setLost] = useState(false);
  const following = drawn.running && drawn.opened_at === 'end';

  useEffect(() => {
    if (!following) return;
    const stop = new AbortController();
    let timer = setTimeout(poll, POLL_MS);
    async function poll(): Promise<void> {
      const reply: LogReply | null = await fetch(source, { signal: stop.signal })
        .then((response) => (response.ok ? response.json() : null))
        .catch(() => null);
      if (stop.signal.aborted) return;
      setLost(reply === null);
      if (reply?.running) setPolled(reply);
      // A run that crashed sends no event, so nothing else would redraw the page.
      else if (reply) router.refresh();
      timer = setTimeout(poll, POLL_MS);
    }
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [following, source, router]);

  return { page: following && polled && polled.size > drawn.size ? polled : drawn, following, lost: following && lost };
}
