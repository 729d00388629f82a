/** Whether one series of versions lies before another. Not where either is unknown. */
export function isOlder(series: readonly number[] | null, than: readonly number[] | null): boolean {
  const difference = series?.map((part, at) => part - (than?.[at] ?? part)).find((each) => each !== 0);
  return (difference ?? 0) < 0;
}
