/** A share of the width, for a style. */
export const percent = (share: number): string => `${100 * share}%`;

/** The path of bars of width 1. Square roots keep a thin tail visible beside a tall peak. */
export function outline(heights: number[], all = heights): string {
  const tallest = Math.max(1, ...all);
  return heights
    .map((height, i) => `M${i + 0.06},1h0.88v${-Math.sqrt(height / tallest)}h-0.88z`)
    .join("");
}
