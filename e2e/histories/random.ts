import { createHash } from 'node:crypto';

/** The same draws for the same seed, on every machine. */
export function randomFrom(seed) {
  let draws = 0;
  const next = () => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const pick = (list) => list[Math.floor(next() * list.length)];
  return { pick, chance: (share) => next() < share };
}
