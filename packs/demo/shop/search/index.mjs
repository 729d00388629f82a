import { PRODUCTS } from '../catalog/index.mjs';

const fold = (text) => text.toLowerCase();

/** The SKUs of the products whose names hold the words. */
export function search(words) {
  return PRODUCTS.filter(({ name }) => fold(name).includes(fold(words))).map(({ sku }) => sku);
}
