import QuickLRU from 'quick-lru';

const latest = new QuickLRU<string, { key: readonly unknown[]; value: unknown }>({ maxSize: 10_000 });

/**
 * The value that was last computed under this name, as long as each item of `key` is the same (`===`).
 *
 * The key must hold all that `compute` uses. So `compute` reads no file: the caller reads it, and puts its text in the
 * key. For records, put in the database and a stamp. Callers share the value, so nobody may change it.
 */
export function cached<T>(name: string, key: readonly unknown[], compute: () => T): T {
  const last = latest.get(name);
  if (last?.key.length === key.length && last.key.every((item, index) => item === key[index])) return last.value as T;
  const value = compute();
  latest.set(name, { key, value });
  return value;
}
