/** Whole cents as a price, such as "€14.00". */
export function formatCents(cents) {
  return new Intl.NumberFormat('en', { style: 'currency', currency: 'EUR' }).format(cents / 100);
}
