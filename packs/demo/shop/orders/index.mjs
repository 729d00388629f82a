import { product } from '../catalog/index.mjs';
import { problemsWith } from '../schema/index.mjs';

export const ORDER_FIELDS = ['id', 'lines', 'total', 'currency'];

/** Prices a cart, which maps SKUs to quantities. */
export function placeOrder(id, cart) {
  const lines = Object.entries(cart).map(([sku, quantity]) => ({ ...product(sku), quantity }));
  const total = lines.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  const order = { id, lines, total, currency: 'EUR' };
  const problems = problemsWith(order);
  if (problems.length > 0) {
    throw new Error(`Invalid order: ${problems.join(', ')}`);
  }
  return order;
}
