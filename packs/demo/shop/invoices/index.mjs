import * as money from '@shop/money';

export function invoice({ id, total }) {
  return `Invoice for ${id}: ${money.formatCents(total)}`;
}
