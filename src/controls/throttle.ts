const GAP_MS = 66;

/** Passes on at most about 15 values a second: the first at once, and always the last. */
export function throttled<Value>(deliver: (value: Value) => void): (value: Value) => void {
  let resting = false;
  let held: [Value] | null = null;
  const offer = (value: Value): void => {
    if (resting) {
      held = [value];
      return;
    }
    resting = true;
    deliver(value);
    setTimeout(() => {
      const last = held;
      resting = false;
      held = null;
      if (last) offer(last[0]);
    }, GAP_MS);
  };
  return offer;
}
