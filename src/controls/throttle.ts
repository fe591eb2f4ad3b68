const PAUSE_MS = 66;

export interface Throttle<Value> {
  offer: (value: Value) => void;
  /** Passes on the value that is waiting, so that nothing done later can overtake it. */
  flush: () => void;
}

/** Passes on at most about 15 values a second: the first at once, and always the last. */
export function throttled<Value>(deliver: (value: Value) => void): Throttle<Value> {
  let resting = false;
  let held: { value: Value } | null = null;
  const flush = (): void => {
    if (!held) return;
    const { value } = held;
    held = null;
    resting = true;
    deliver(value);
    setTimeout(() => {
      resting = false;
      flush();
    }, PAUSE_MS);
  };
  const offer = (value: Value): void => {
    held = { value };
    if (!resting) flush();
  };
  return { offer, flush };
}
