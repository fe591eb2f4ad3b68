import type { JSX } from "preact";
import { outline, percent } from "../controls/histogram";
import type { Strip as StripView } from "../generated/protocol";

/** A small histogram, with the row's own value and a plan's region. */
export function Strip({ label, strip }: { label: string; strip: StripView }): JSX.Element {
  const { counts, own, marks } = strip;
  const marked = marks.length > 0 ? ", with the plan's region marked" : "";
  return (
    <div class="rs-strip" role="img" aria-label={`Histogram of ${label}${marked}`}>
      <svg viewBox={`0 0 ${counts.length} 1`} preserveAspectRatio="none" aria-hidden="true">
        <path class="rs-all" d={outline(counts)} />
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
