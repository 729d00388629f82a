import { problemsWith } from '../schema/index.mjs';

export const ORDER_FIELDS = ['id', 'total', 'currency'];

/** `gateway` answers "approved", "declined" or "busy". */
export function charge(order, gateway) {
  if (problemsWith(order).length > 0) {
    throw new Error('Only a valid order can be charged');
  }
  const request = { key: order.id, amount: order.total, currency: order.currency };
  return { paid: gateway(request) === 'approved' };
}
