// Apart from the resolver, so that a browser can load them.
export const NOT_ENFORCED = 'recorded, not enforced';
export const WHY_NOT_ENFORCED = 'deck does not act on it, and no gate reads it';
