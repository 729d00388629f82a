/** Settings for a property test: the same cases on every run, and many more in a soak. */
export const seeded = (runs) => ({
  seed: 20_261_225,
  numRuns: process.env.DECK_SOAK === '1' ? runs * 50 : runs,
});
