// A field that is left by a press of the pointer is sent on its release. Sent sooner, the answer
// could move things about between the two, and the click would land on nothing.
let isPressed = false;
let left: (() => void) | null = null;

export function commitLeftField(): void {
  const commit = left;
  left = null;
  commit?.();
}

export function whenLeft(commit: () => void): void {
  commitLeftField();
  if (isPressed) left = commit;
  else commit();
}

export function pointerPressed(): void {
  isPressed = true;
  const released = new AbortController();
  const release = (): void => {
    released.abort();
    isPressed = false;
    commitLeftField();
  };
  // A menu that opens on the press takes the release for itself, and reports only its input.
  for (const type of ["pointerup", "pointercancel", "input", "keydown"])
    window.addEventListener(type, release, { capture: true, signal: released.signal });
}
