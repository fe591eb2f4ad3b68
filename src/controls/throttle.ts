const PAUSE_MS = 66;

/** Passes on at most about 15 values a second: the first at once, and always the last. */
export function throttled<Value>(deliver: (value: Value) => void): (value: Value) => void {
  let resting = false;
  let held: { value: Value } | null = null;
  const offer = (value: Value): void => {
    if (resting) {
      held = { value };
      return;
    }
    resting = true;
    deliver(value);
    setTimeout(() => {
      const last = held;
      resting = false;
      held = null;
      if (last) offer(last.value);
    }, PAUSE_MS);
  };
  return offer;
}
