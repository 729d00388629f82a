import type { ReactNode } from 'react';
import { Message } from '@/components/ui/text';
import type { Bundle } from '@/lib/engine/bundles/schema';
import type { Link } from '@/lib/engine/verdict/schema';

type Verification = Bundle['verification'];

/** The engine's sentence, with the check that it is about set off and given its gate's title: "unit in api" says little to a newcomer. */
export function Claim({ text, link, gates }: { text: string; link: Link; gates: Verification['gates'] }): ReactNode {
  const gate = gates.find(({ checks }) => checks.some(({ check }) => check === link.check));
  const repo = gate?.checks.find(({ check }) => check === link.check)?.repo;
  const name = repo ? `${gate?.id} in ${repo}` : gate?.id;
  // A short id may occur in the words before it.
  const at = name ? text.indexOf(name, text.match(/^The gate /)?.[0].length) : -1;
  if (!gate || !name || at < 0) return <Message text={text} />;
  return (
    <>
      {text.slice(0, at)}
      <span className="font-semibold">{gate.id}</span>
      {gate.title.toLowerCase() !== gate.id && ` (${gate.title})`}
      {repo && (
        <>
          {' '}
          in <span className="font-semibold">{repo}</span>
        </>
      )}
      <Message text={text.slice(at + name.length)} />
    </>
  );
}

/** Stands under a sentence that names rungs. */
export function LadderHint({ ladder }: Pick<Verification, 'ladder'>): ReactNode {
  return <p className="text-faint text-xs">Checks come in stages, from quick to thorough: {ladder.join(' → ')}.</p>;
}
