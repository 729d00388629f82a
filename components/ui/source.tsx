'use client';

import { createContext, type ReactNode, use } from 'react';
import { formatSource, type Source } from '@/lib/system/errors';

const Root = createContext<string | null>(null);

export function WorkspaceRoot({ root, children }: { root: string | null; children: ReactNode }): ReactNode {
  return <Root value={root}>{children}</Root>;
}

/** `file:line`, from the workspace's root. `short` keeps only the file's name, for a column where all share a folder. */
export function SourceRef({ source, short = false }: { source: Source; short?: boolean }): ReactNode {
  const root = use(Root);
  const inRoot = root && source.file.startsWith(`${root}/`) ? source.file.slice(root.length + 1) : source.file;
  const nameAt = inRoot.lastIndexOf('/') + 1;
  const folders = short ? '' : inRoot.slice(0, nameAt);
  return (
    <code
      title={formatSource(source)}
      className={`font-mono text-faint text-xs ${short ? 'whitespace-nowrap' : 'wrap-anywhere'}`}
    >
      {folders}
      <span className="inline-block">{formatSource({ ...source, file: inRoot.slice(nameAt) })}</span>
    </code>
  );
}
