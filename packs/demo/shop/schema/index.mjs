/** The shape of an order. Money is in whole cents. */
export const ORDER = {
  id: { type: 'string', required: true },
  lines: { type: 'object', required: true },
  total: { type: 'number', required: true },
  currency: { type: 'string', required: true },
};

/** What is wrong with an order; nothing when it is valid. */
export function problemsWith(order) {
  const unknown = Object.keys(order).filter((name) => !(name in ORDER));
  const problems = unknown.map((name) => `${name} is not a field`);
  for (const [name, { type, required }] of Object.entries(ORDER)) {
    const actual = typeof order[name];
    if (actual === 'undefined' ? required : actual !== type) problems.push(`${name} must be a ${type}`);
  }
  return problems;
}
