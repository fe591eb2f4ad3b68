import type { JSX } from "preact";
import type { Strip as StripView } from "../generated/protocol";

/** A small histogram, with the row's own value and a plan's region. */
export function Strip({ label, strip }: { label: string; strip: StripView }): JSX.Element {
  const { counts, own, marks } = strip;
  const tallest = Math.max(1, ...counts);
  // Square roots keep a thin tail visible beside a tall peak.
  const bars = counts
    .map((count, i) => `M${i + 0.06},1h0.88v${-Math.sqrt(count / tallest)}h-0.88z`)
    .join("");
  const percent = (share: number): string => `${100 * share}%`;
  const marked = marks.length > 0 ? ", with the plan's region marked" : "";
  return (
    <div class="rs-strip" role="img" aria-label={`Histogram of ${label}${marked}`}>
      <svg viewBox={`0 0 ${counts.length} 1`} preserveAspectRatio="none" aria-hidden="true">
        <path class="rs-all" d={bars} />
      </svg>
      {marks.map(([low, high]) => (
        <div
          key={low}
          class="rs-region"
          title="The plan's region"
          style={{ left: percent(low), right: percent(1 - high) }}
        />
      ))}
      {own !== null && <div class="rs-own" title="This row" style={{ left: percent(own) }} />}
    </div>
  );
}
