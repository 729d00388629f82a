export const PRODUCTS = [
  { sku: 'mug', name: 'Enamel mug', price: 1400 },
  { sku: 'press', name: 'Café press', price: 3900 },
  { sku: 'beans', name: 'Espresso beans', price: 1150 },
];

export function product(sku) {
  const found = PRODUCTS.find((candidate) => candidate.sku === sku);
  if (!found) {
    throw new Error(`No product has the SKU ${sku}`);
  }
  return found;
}
