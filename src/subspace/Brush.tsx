import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { uniqueId } from "../commands";
import { outline, percent } from "../controls/histogram";
import { throttled } from "../controls/throttle";
import type { Histogram } from "../generated/protocol";

type Span = [number, number];
const GRIP = 0.035;

/** Where a drag from `from` to `to` leaves the span: it moves an end or all of it, or draws anew. */
export function dragged([low, high]: Span, from: number, to: number): Span {
  const at = Math.min(1, Math.max(0, to));
  const ordered = (a: number, b: number): Span => (a < b ? [a, b] : [b, a]);
  const toLow = Math.abs(from - low);
  const toHigh = Math.abs(from - high);
  if (Math.min(toLow, toHigh) < GRIP) return ordered(at, toLow < toHigh ? high : low);
  if (from < low || from > high || low === 0 || high === 1) return ordered(from, at);
  const shift = Math.min(1 - high, Math.max(-low, to - from));
  return [low + shift, high + shift];
}

interface Props {
  label: string;
  histogram: Histogram;
  /** Absent where the span is not the user's to set. An end that did not move is `null`. */
  brush?: (ends: [number | null, number | null], gesture: string) => void;
  /** Called on Escape, as it was when the drag began. */
  takeBack: (gesture: string) => void;
}

export function Brush({ label, histogram, brush, takeBack }: Props): JSX.Element {
  const [held, setHeld] = useState<Span | null>(null);
  const [dragging, setDragging] = useState(false);
  const span: Span = held ?? [histogram.low, histogram.high];
  useEffect(() => {
    if (dragging) return;
    const timer = setTimeout(() => setHeld(null), 300);
    return () => clearTimeout(timer);
  }, [dragging]);

  function start(down: JSX.TargetedPointerEvent<HTMLDivElement>): void {
    if (!brush || down.button !== 0) return;
    const area = down.currentTarget;
    const box = area.getBoundingClientRect();
    const share = (event: PointerEvent): number => (event.clientX - box.left) / box.width;
    const gesture = uniqueId();
    const [lowBefore, highBefore] = span;
    const moved = { low: false, high: false };
    let isCancelled = false;
    const { offer, flush } = throttled(([low, high]: Span) => {
      if (isCancelled) return;
      moved.low ||= low !== lowBefore;
      moved.high ||= high !== highBefore;
      brush([moved.low ? low : null, moved.high ? high : null], gesture);
    });
    area.setPointerCapture(down.pointerId);
    area.onpointermove = (event) => {
      if (!moved.low && !moved.high && Math.abs(event.clientX - down.clientX) < 3) return;
      const next = dragged(span, share(down), share(event));
      setHeld(next);
      offer(next);
    };
    const cancel = (event: KeyboardEvent): void => {
      if (event.key !== "Escape" || isCancelled || !area.isConnected) return;
      event.stopPropagation();
      isCancelled = true;
      area.onpointermove = null;
      setHeld(span);
      if (moved.low || moved.high) takeBack(gesture);
    };
    window.addEventListener("keydown", cancel, true);
    area.onlostpointercapture = () => {
      window.removeEventListener("keydown", cancel, true);
      area.onpointermove = null;
      flush();
      setDragging(false);
    };
    setDragging(true);
  }

  const { counts, inside, own } = histogram;
  return (
    <div class="rs-histogram">
      <div class={brush ? "rs-bins rs-brushable" : "rs-bins"} onPointerDown={start}>
        {brush && (
          <div class="rs-span" style={{ left: percent(span[0]), right: percent(1 - span[1]) }} />
        )}
        <svg
          viewBox={`0 0 ${counts.length} 1`}
          preserveAspectRatio="none"
          role="img"
          aria-label={`${histogram.is_weighted ? "Weighted histogram" : "Histogram"} of ${label}`}
        >
          <path class="rs-all" d={outline(counts)} />
          <path class="rs-inside" d={outline(inside, counts)} />
        </svg>
        {own !== null && <div class="rs-own" title="This row" style={{ left: percent(own) }} />}
      </div>
      <div class="rs-ends">
        <span>{histogram.ends[0]}</span>
        {histogram.is_weighted && <span>weighted</span>}
        <span>{histogram.ends[1]}</span>
      </div>
    </div>
  );
}
