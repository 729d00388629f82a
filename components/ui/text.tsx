import type { ReactNode } from 'react';

/** A name, flag or short command inside a sentence. */
export function Code({ title, children }: { title?: string; children: ReactNode }): ReactNode {
  return (
    <code
      title={title}
      className="wrap-anywhere rounded bg-ink/6 box-decoration-clone px-1 py-px font-mono text-[0.92em] text-ink"
    >
      {children}
    </code>
  );
}

/** A message from the engine, with each quoted deck or git command set as code. */
export function Message({ text }: { text: string }): ReactNode {
  const parts = text.split(/"((?:deck|git) [^"]+)"/);
  return parts.map((part, index) => (index % 2 === 1 ? <Code key={index}>{part}</Code> : part));
}

/** A `Message` that is a paragraph of its own. */
export function MessageLine({ text, className }: { text: string; className?: string }): ReactNode {
  return (
    <p className={className}>
      <Message text={text} />
    </p>
  );
}
