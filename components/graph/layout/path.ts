import type { Point } from './model';

/** A straight piece at each end, so that an arrowhead sits level. */
const LEAD = 7;

/** SVG path data: level at every point of the route, and curved between them. */
export function pathOf(route: readonly Point[]): string {
  const [start, end] = [route[0], route.at(-1)];
  if (!start || !end) return '';
  if (start.x === end.x) {
    const bulge = start.x + Math.min(44, 26 + Math.abs(end.y - start.y) / 12);
    return `M${start.x} ${start.y}C${bulge} ${start.y} ${bulge} ${end.y} ${end.x + LEAD} ${end.y}H${end.x}`;
  }
  const lead = Math.sign(end.x - start.x) * LEAD;
  const points = [...route.slice(0, -1), { x: end.x - lead, y: end.y }];
  const pieces = points.slice(1).map(({ x, y }, index) => {
    const from = points[index] ?? start;
    const middle = (from.x + x) / 2;
    return from.y === y ? `H${x}` : `C${middle} ${from.y} ${middle} ${y} ${x} ${y}`;
  });
  return `M${start.x} ${start.y}${pieces.join('')}H${end.x}`;
}
