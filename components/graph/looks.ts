/** The strokes and fills of the drawing, which the legend repeats. */
export const BOX_LOOKS = {
  plain: 'fill-surface stroke-line-strong',
  changed: 'fill-accent stroke-accent',
  reached: 'fill-accent-soft stroke-accent',
  coupled: 'fill-surface stroke-accent [stroke-dasharray:4_3]',
  outside: 'fill-warn-soft stroke-warn',
  unknown: 'fill-bad-soft stroke-bad [stroke-dasharray:4_3]',
};

export const HALO_LOOK = 'fill-ink/12 stroke-ink/30';

/** In the order they are painted, so that what matters lies on top. */
export const EDGE_LOOKS = {
  dim: 'text-line-strong',
  plain: 'text-faint',
  lit: 'text-accent',
  leak: 'text-warn',
  fault: 'text-bad',
};

export const COUPLING_DASHES = '4 4';
