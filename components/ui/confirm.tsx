'use client';

import { type ComponentProps, type ReactNode, useId, useRef } from 'react';
import { Button } from './button';
import { Submit } from './form';

interface ConfirmProps extends Pick<ComponentProps<typeof Button>, 'name' | 'value' | 'size' | 'aria-label'> {
  question: string;
  /** What cannot be undone. */
  consequence: string;
  /** On the button that does it, and with an ellipsis on the one that asks. */
  yes: string;
}

/** In place of a `Submit` for an act that cannot be undone. A popover opens without a script. */
export function Confirm({ question, consequence, yes, name, value, ...opener }: ConfirmProps): ReactNode {
  const id = useId();
  const popover = useRef<HTMLDivElement>(null);
  return (
    <>
      <Button {...opener} variant="danger" popoverTarget={id} aria-haspopup="dialog">
        {yes}…
      </Button>
      <div
        id={id}
        ref={popover}
        popover="auto"
        role="alertdialog"
        aria-label={question}
        className="m-auto w-sm max-w-[calc(100vw-2rem)] rounded-xl border border-line-strong bg-surface p-5 text-left text-ink shadow-lg backdrop:bg-canvas/70 backdrop:backdrop-blur-xs"
      >
        <p className="wrap-anywhere font-semibold text-base tracking-tight">{question}</p>
        <p className="mt-1 text-muted">{consequence}</p>
        <div className="mt-4 flex justify-end gap-2">
          <Button popoverTarget={id} popoverTargetAction="hide">
            Go back
          </Button>
          <Submit {...{ name, value }} variant="danger" formNoValidate onClick={() => popover.current?.hidePopover()}>
            {yes}
          </Submit>
        </div>
      </div>
    </>
  );
}
