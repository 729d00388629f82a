import type { ReactNode } from 'react';
import { TrendMark } from '@/components/metrics/trend-mark';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Section } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Message } from '@/components/ui/text';
import { formatValue } from '@/lib/engine/metrics/sample';
import type { Trend } from '@/lib/engine/metrics/trend';
import type { Measurement } from '@/lib/engine/packs/measures';
import { groupsOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';

type Measured = Measurement & { href: string; failed: boolean; trend?: Trend };

/** A row for each measure. Each value links to the log that it was read from. */
export function Measures({ taken, note }: { taken: Measured[]; note?: string | null }): ReactNode {
  if (taken.length === 0) return null;
  const head = (
    <>
      <Th>Measure</Th>
      <Th>Values</Th>
    </>
  );
  return (
    <Section id="measurements" title="Measurements" description="Numbers read from the gates' output.">
      {note && (
        <Notice tone="warn">
          <Message text={note} />
        </Notice>
      )}
      <Table label="Measurements" head={head}>
        {groupsOf(taken, ({ key }) => key).map((values) => (
          <Tr key={values[0].key}>
            <Td className="w-2/5 sm:w-64">
              <TextLink quiet href={hrefs.metric(values[0].key)}>
                {values[0].title}
              </TextLink>
              <p className="text-faint text-xs">
                {values[0].gate}
                {values[0].better && ` · ${values[0].better} is better`}
              </p>
            </Td>
            <Td>
              <ul className="flex flex-wrap gap-x-7 gap-y-2">
                {values.map(({ repo, value, unit, reason, href, failed, trend }) => (
                  <li key={href} className="wrap-anywhere">
                    <TextLink quiet href={href} className="tabular-nums">
                      {value === null ? <StatusMark status="unknown" /> : formatValue(value, unit)}
                    </TextLink>
                    <p className="text-faint text-xs">
                      {[repo ?? 'all together', reason, failed && 'the gate failed'].filter(Boolean).join(' · ')}
                    </p>
                    {trend && trend.samples > 0 && (
                      <p className="mt-0.5 text-xs">
                        <TrendMark trend={trend} />
                      </p>
                    )}
                  </li>
                ))}
              </ul>
            </Td>
          </Tr>
        ))}
      </Table>
    </Section>
  );
}
