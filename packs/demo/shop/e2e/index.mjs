import { checkout } from '../storefront/index.mjs';

/** A gateway that always gives one answer. */
export const gatewayThat = (answer) => () => answer;

/** What a shopper sees after checking out a cart. */
export const visit = (cart, answer = 'approved') => checkout({ id: 'o-1', cart, gateway: gatewayThat(answer) });
