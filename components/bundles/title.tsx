import type { ReactNode } from 'react';

export function BundleTitle({ id, title }: { id: string; title: string | undefined }): ReactNode {
  return (
    <>
      {id} {title && <span className="ml-1 font-normal">{title}</span>}
    </>
  );
}
