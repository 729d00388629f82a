'use client';

import { Check, Copy, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';

const OUTCOMES = {
  idle: { Icon: Copy, said: '' },
  copied: { Icon: Check, said: 'Copied' },
  refused: { Icon: X, said: 'The browser refused. Select the text to copy it.' },
};

export function CopyButton({ text, label = 'Copy' }: { text: string; label?: string }): ReactNode {
  const [outcome, setOutcome] = useState<keyof typeof OUTCOMES>('idle');
  const { Icon, said } = OUTCOMES[outcome];

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('copied');
      setTimeout(() => setOutcome('idle'), 1500);
    } catch {
      // A page served over plain HTTP to another machine has no clipboard.
      setOutcome('refused');
    }
  }

  return (
    <button
      type="button"
      onClick={copy}
      aria-label={label}
      title={said || label}
      className="needs-script relative grid size-7 shrink-0 place-items-center rounded text-faint hover:bg-ink/5 hover:text-ink"
    >
      <Icon size={13} aria-hidden />
      <span role="status" className="sr-only">
        {said}
      </span>
    </button>
  );
}
