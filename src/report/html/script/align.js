// Sets two lists of lines side by side, with their longest common subsequence on the same rows.

/** @typedef {{old?: string, new?: string, same: boolean}} AlignedRow */

// The table of lengths has a cell for each pair of lines. Longer listings stay unaligned.
const kMostPairs = 30e6;

/**
 * The places of equal items, in order.
 * @param {number[]} a
 * @param {number[]} b
 */
function commonSubsequence(a, b) {
  /** @type {[number, number][]} */
  const pairs = [];
  if (a.length * b.length > kMostPairs) return pairs;
  const stride = b.length + 1;
  const lengths = new Uint16Array((a.length + 1) * stride);
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const at = i * stride + j;
      lengths[at] =
        a[i] === b[j]
          ? lengths[at + stride + 1] + 1
          : Math.max(lengths[at + stride], lengths[at + 1]);
    }
  }
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    if (a[i] === b[j]) pairs.push([i++, j++]);
    else if (lengths[(i + 1) * stride + j] >= lengths[i * stride + j + 1]) i++;
    else j++;
  }
  return pairs;
}

/**
 * Labels are numbered in order, so one more renumbers the rest; that is no difference.
 * @param {string[]} oldLines
 * @param {string[]} newLines
 */
export function alignLines(oldLines, newLines) {
  /** @type {Map<string, number>} */
  const numbers = new Map();
  const numberOf = (/** @type {string} */ line) => {
    const key = line.replace(/\bL\d+\b/g, "L");
    if (!numbers.has(key)) numbers.set(key, numbers.size);
    return numbers.get(key) ?? 0;
  };
  /** @type {AlignedRow[]} */
  const rows = [];
  let [i, j] = [0, 0];
  const addChanged = (/** @type {number} */ oldEnd, /** @type {number} */ newEnd) => {
    while (i < oldEnd || j < newEnd) {
      rows.push({
        old: i < oldEnd ? oldLines[i++] : undefined,
        new: j < newEnd ? newLines[j++] : undefined,
        same: false,
      });
    }
  };
  for (const [oldAt, newAt] of commonSubsequence(oldLines.map(numberOf), newLines.map(numberOf))) {
    addChanged(oldAt, newAt);
    rows.push({ old: oldLines[i++], new: newLines[j++], same: true });
  }
  addChanged(oldLines.length, newLines.length);
  return rows;
}
