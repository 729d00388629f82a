/** Whether "npm run soak" runs the tests. */
export const IS_SOAK = process.env.DECK_SOAK === '1';

/** The cases of a table: the first in every run, and the further ones only in a soak. */
export const firstUnlessSoak = (first, ...further) => (IS_SOAK ? [first, ...further] : [first]);
