/** The last index whose key is at most `position`. @param {number} count @param {(i: number) => number} key
 * @param {number} position */
export function lastUpTo(count, key, position) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(middle) <= position) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
