'use client';

import clsx from 'clsx';
import { select } from 'd3-selection';
import { type ZoomBehavior, zoom, zoomIdentity, zoomTransform } from 'd3-zoom';
import { Maximize, Minus, Plus } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, type SyntheticEvent, useEffect, useRef, useState } from 'react';
import { Button } from '@/components/ui/button';

const ZOOM_STEP = 1.3;
const PAN_STEP = 80;

interface Camera {
  zoomBy(factor: number): void;
  panBy(x: number, y: number): void;
  fit(): void;
  /** Brings an element to the middle, unless it is in sight already. */
  reveal(element: Element | null): void;
}

const KEYS: Record<string, (camera: Camera) => void> = {
  '+': (camera) => camera.zoomBy(ZOOM_STEP),
  '=': (camera) => camera.zoomBy(ZOOM_STEP),
  '-': (camera) => camera.zoomBy(1 / ZOOM_STEP),
  '0': (camera) => camera.fit(),
  ArrowLeft: (camera) => camera.panBy(PAN_STEP, 0),
  ArrowRight: (camera) => camera.panBy(-PAN_STEP, 0),
  ArrowUp: (camera) => camera.panBy(0, PAN_STEP),
  ArrowDown: (camera) => camera.panBy(0, -PAN_STEP),
};

/** Pan and zoom around a finished drawing. Until a script runs, the frame scrolls. */
export function Viewport({ children }: { children: ReactNode }): ReactNode {
  const frame = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [camera, setCamera] = useState<Camera | null>(null);

  useEffect(() => {
    const element = frame.current;
    if (!element || !content.current) return;
    element.scrollTo(0, 0);
    const attached = attachCamera(element, content.current);
    attached.reveal(element.querySelector('[data-centre]'));
    setCamera(attached);
    return () => void select(element).on('.zoom', null);
  }, []);

  function onKeyDown(event: KeyboardEvent): void {
    const move = KEYS[event.key];
    if (!move || !camera || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move(camera);
  }

  function onFocus(event: SyntheticEvent): void {
    trace(event);
    const { target } = event;
    if (target instanceof SVGElement && target.matches(':focus-visible')) camera?.reveal(target);
  }

  return (
    <div className="relative">
      <section
        ref={frame}
        aria-label="Drawing of the graph"
        aria-keyshortcuts="+ - 0 ArrowLeft ArrowRight ArrowUp ArrowDown"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys that pan and zoom
        tabIndex={0}
        onKeyDown={onKeyDown}
        onFocus={onFocus}
        onPointerOver={trace}
        className={clsx(
          'max-h-[55vh] bg-[radial-gradient(var(--color-line)_1px,transparent_1px)] bg-canvas bg-size-[18px_18px] -outline-offset-2 sm:max-h-[640px] print:max-h-none',
          camera ? 'cursor-grab select-none overflow-clip active:cursor-grabbing' : 'overflow-auto',
        )}
      >
        <div ref={content} className="print:transform-none! flex min-h-64 origin-top-left">
          {children}
        </div>
      </section>
      <div className="needs-script absolute right-2.5 bottom-2.5">
        <div className="flex rounded-md border bg-surface shadow-xs">
          <Button
            variant="ghost"
            size="icon"
            aria-label="Zoom out"
            title="Zoom out (−)"
            onClick={() => camera?.zoomBy(1 / ZOOM_STEP)}
          >
            <Minus size={14} aria-hidden />
          </Button>
          <Button
            variant="ghost"
            size="icon"
            aria-label="Zoom in"
            title="Zoom in (+, or Ctrl and the wheel)"
            onClick={() => camera?.zoomBy(ZOOM_STEP)}
          >
            <Plus size={14} aria-hidden />
          </Button>
          <Button variant="ghost" size="icon" aria-label="Fit" title="Fit (0)" onClick={() => camera?.fit()}>
            <Maximize size={13} aria-hidden />
          </Button>
        </div>
      </div>
    </div>
  );
}

/** Marks the edges of the unit under the pointer or the focus. */
function trace({ target, currentTarget }: SyntheticEvent): void {
  const unit = target instanceof Element ? target.closest('[data-unit]')?.getAttribute('data-unit') : null;
  for (const edge of currentTarget.querySelectorAll<SVGElement>('[data-from]')) {
    edge.toggleAttribute('data-traced', edge.dataset.from === unit || edge.dataset.to === unit);
  }
}

function attachCamera(frame: HTMLElement, content: HTMLElement): Camera {
  const target = select(frame);
  const behaviour: ZoomBehavior<HTMLElement, unknown> = zoom<HTMLElement, unknown>()
    .scaleExtent([0.1, 3])
    .clickDistance(4)
    // A plain wheel keeps scrolling the page. A pinch on a trackpad arrives as Ctrl and the wheel.
    .filter((event: MouseEvent) => (event.type === 'wheel' ? event.ctrlKey || event.metaKey : !event.button))
    .wheelDelta(({ deltaY }: WheelEvent) => -Math.max(-30, Math.min(30, deltaY)) / 100)
    .on('zoom', ({ transform: { x, y, k } }) => {
      content.style.transform = `translate(${x}px, ${y}px) scale(${k})`;
    });
  target.call(behaviour).on('dblclick.zoom', null);

  const panBy = (x: number, y: number): void => {
    const { k } = zoomTransform(frame);
    behaviour.translateBy(target, x / k, y / k);
  };
  const centre = (element: Element): void => {
    const [inner, outer] = [element.getBoundingClientRect(), frame.getBoundingClientRect()];
    panBy(
      (outer.left + outer.right - inner.left - inner.right) / 2,
      (outer.top + outer.bottom - inner.top - inner.bottom) / 2,
    );
  };
  return {
    panBy,
    zoomBy: (factor) => behaviour.scaleBy(target, factor),
    fit() {
      const drawing = content.firstElementChild;
      if (!drawing) return;
      const scale = Math.min(frame.clientWidth / drawing.clientWidth, frame.clientHeight / drawing.clientHeight, 1);
      behaviour.transform(target, zoomIdentity.scale(scale));
      centre(drawing);
    },
    reveal(element) {
      if (!element) return;
      const [inner, outer] = [element.getBoundingClientRect(), frame.getBoundingClientRect()];
      const inSight =
        inner.left >= outer.left &&
        inner.right <= outer.right &&
        inner.top >= outer.top &&
        inner.bottom <= outer.bottom;
      if (!inSight) centre(element);
    },
  };
}
