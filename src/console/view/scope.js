/** @import {Identity} from '../lib/types.js' */

/**
 * Whether `address` is one of the viewer's.
 * @param {Identity} identity
 * @param {string | null} address
 */
export const isOwn = ({ addresses }, address) =>
  address !== null &&
  addresses.some((each) =>
    each.endsWith('*') ? address.startsWith(each.slice(0, -1)) : address === each,
  );
