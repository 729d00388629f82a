import Sqlite from 'better-sqlite3';

// They are in every question, and would make all of them alike.
const COMMON_WORDS = new Set(
  'a an and any are as at be but by can could do does for from has have how i if in is it its may must not of on or our shall should so that the their then there these this to use used was we what when where which who why will with would you'.split(
    ' ',
  ),
);
const MOST_WORDS = 40;

/**
 * The indexes of the texts that match a query, best first. Case, accents and English endings do not matter.
 * The index lives in memory for one search, so it can never be out of date.
 */
export function searchTexts(texts: readonly { title: string; body: string }[], query: string, limit: number): number[] {
  const typed = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu))];
  const telling = typed.filter((word) => !COMMON_WORDS.has(word));
  // Quoted, so that no word is read as an operator.
  const terms = (telling.length > 0 ? telling : typed).slice(0, MOST_WORDS).map((word) => `"${word}"`);
  if (terms.length === 0) return [];
  const db = new Sqlite(':memory:');
  try {
    db.exec(
      "CREATE VIRTUAL TABLE texts USING fts5(title, body, content='', tokenize='porter unicode61 remove_diacritics 2')",
    );
    const insert = db.prepare('INSERT INTO texts(rowid, title, body) VALUES (?, ?, ?)');
    db.transaction(() => {
      for (const [index, { title, body }] of texts.entries()) insert.run(BigInt(index), title, body);
    })();
    const match = db
      .prepare<[string], number>('SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY bm25(texts, 3, 1)')
      .pluck();
    const hits = new Map<number, number>();
    for (const index of terms.flatMap((term) => match.all(term))) hits.set(index, (hits.get(index) ?? 0) + 1);
    // One word in common with a long question is chance.
    const needed = terms.length > 3 ? 2 : 1;
    return match
      .all(terms.join(' OR '))
      .filter((index) => (hits.get(index) ?? 0) >= needed)
      .slice(0, limit);
  } finally {
    db.close();
  }
}
