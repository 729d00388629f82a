/** A descriptor of 1,000 units in ten layers, with 2,500 edges that each lead one or two layers on. */
export function largeDescriptor() {
  const name = (index) => `unit-${String(index).padStart(3, '0')}`;
  const lines = Array.from({ length: 1000 }, (_, index) => {
    const layer = Math.floor(index / 100);
    const count = layer === 9 ? 0 : index < 700 ? 3 : 2;
    const impacts = Array.from({ length: count }, (_, edge) => {
      const to = Math.min(9, layer + (edge === 2 ? 2 : 1));
      return name(to * 100 + ((index * 7 + edge * 13) % 100));
    });
    return `  ${name(index)}: { impacts: [${impacts.join(', ')}] }\n`;
  });
  return `repos:\n${lines.join('')}`;
}
