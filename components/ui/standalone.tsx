import type { ReactNode } from 'react';
import { Logo } from './logo';

/** A page outside the shell, such as sign-in. Apart from `Page`, because the root error page takes it into every browser. */
export function Standalone({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="grid min-h-dvh place-items-center bg-canvas p-4 pb-[12dvh]">
      <div className="flex w-full min-w-0 max-w-md flex-col items-center gap-5">
        <Logo size={36} />
        <h1 className="text-center font-semibold text-xl tracking-tight">{title}</h1>
        <div className="flex w-full flex-col gap-4 rounded-xl border bg-surface p-6 shadow-xs">{children}</div>
      </div>
    </main>
  );
}
