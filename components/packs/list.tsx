import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { TextLink } from '@/components/ui/link';
import { Card } from '@/components/ui/section';
import { plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { Caught, characters, contentsOf, GateTime, NoGate, type PackSummary, packReach } from './figures';

const GRID = 'grid grid-cols-[1.25rem_minmax(0,1fr)] gap-x-3 px-3.5 lg:grid-cols-[1.25rem_minmax(0,1fr)_28rem]';
const FIGURES = 'col-start-2 flex flex-wrap gap-x-5 gap-y-1 lg:col-start-3 lg:grid lg:grid-cols-3 lg:gap-x-3';
const LABELS = ['Always loaded', 'Gate time', 'Caught'] as const;

/** `core` adds the row of deck's own catalog, which every pack builds on. */
export function PackList({ packs, core = false }: { packs: readonly PackSummary[]; core?: boolean }): ReactNode {
  return (
    <Card flush>
      <div aria-hidden className={`${GRID} border-b bg-canvas py-2 font-medium text-faint text-xs max-lg:hidden`}>
        <span className="col-start-2">Pack</span>
        <div className={FIGURES}>
          {LABELS.map((label) => (
            <span key={label}>{label}</span>
          ))}
        </div>
      </div>
      {core && (
        <p className={`${GRID} border-b py-2.5`}>
          <span className="col-start-2 text-faint lg:col-span-2 lg:col-start-2">
            <span className="mr-2 font-medium text-muted">core</span>deck's own toggles and profiles, under every pack
          </span>
        </p>
      )}
      <ol className="divide-y">
        {packs.map((pack) => (
          <PackRow key={pack.id} pack={pack} />
        ))}
      </ol>
    </Card>
  );
}

function PackRow({ pack }: { pack: PackSummary }): ReactNode {
  const { id, position, shipped, history, findings } = pack;
  const isBroken = findings.some(({ level }) => level === 'error');
  const figures = [
    characters(pack.always_on_chars),
    history ? <GateTime key="time" history={history} /> : <NoGate key="time" pack={pack} />,
    history ? <Caught key="caught" history={history} /> : <NoGate key="caught" pack={pack} />,
  ];
  return (
    <li className={`${GRID} gap-y-2 py-2.5`}>
      <span className="text-faint tabular-nums">{position ?? '–'}</span>
      <div>
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <TextLink quiet href={hrefs.pack(id)} className="wrap-anywhere">
            {id}
          </TextLink>
          {shipped && <Badge>Comes with deck</Badge>}
          {isBroken && <Badge tone="bad">Has an error</Badge>}
          {!isBroken && findings.length > 0 && <Badge tone="warn">{plural(findings.length, 'review note')}</Badge>}
        </div>
        <p className="wrap-anywhere text-faint text-xs leading-5">
          {packReach(pack)} · {contentsOf(pack)}
        </p>
      </div>
      <dl className={`${FIGURES} tabular-nums max-lg:text-xs lg:items-center`}>
        {LABELS.map((label, index) => (
          <div key={label}>
            <dt className="text-faint lg:sr-only">{label}</dt>
            <dd>{figures[index]}</dd>
          </div>
        ))}
      </dl>
    </li>
  );
}
