import { placeOrder } from '../orders/index.mjs';
import { charge } from '../payments/index.mjs';

export const ORDER_FIELDS = ['lines', 'total', 'currency'];

export function receipt(order) {
  const total = new Intl.NumberFormat('en', { style: 'currency', currency: order.currency }).format(order.total / 100);
  const lines = order.lines.map(({ name, quantity }) => `${quantity} × ${name}`);
  return [...lines, `Total: ${total}`].join('\n');
}

export function checkout({ id, cart, gateway }) {
  const order = placeOrder(id, cart);
  return charge(order, gateway).paid ? receipt(order) : 'Your card was declined.';
}
