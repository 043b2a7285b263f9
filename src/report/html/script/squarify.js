// The squarified treemap of Bruls, Huizing and van Wijk: tiles are laid in strips along the shorter
// side, and a strip takes tiles for as long as that makes them more square.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * @param {number[]} weights Above zero, the largest first.
 * @param {Box} box
 */
export function squarify(weights, box) {
  const total = weights.reduce((a, b) => a + b, 0);
  const areas = weights.map((weight) => (weight / total) * box.width * box.height);
  let { x, y, width, height } = box;
  /** @type {Box[]} */
  const boxes = [];
  while (boxes.length < areas.length) {
    const first = boxes.length;
    const side = Math.min(width, height);
    /** @type {(sum: number, last: number) => number} */
    const worstRatio = (sum, last) =>
      Math.max((side ** 2 * areas[first]) / sum ** 2, sum ** 2 / (side ** 2 * areas[last]));
    let end = first + 1;
    let sum = areas[first];
    while (end < areas.length && worstRatio(sum + areas[end], end) <= worstRatio(sum, end - 1)) {
      sum += areas[end++];
    }
    const thickness = sum / side;
    const upright = width >= height;
    let along = 0;
    for (const area of areas.slice(first, end)) {
      const length = area / thickness;
      boxes.push(
        upright
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (upright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}
