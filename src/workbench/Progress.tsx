import type { JSX } from "preact";
import { type Seat, useTrait } from "../bridge";

/** Hidden from screen readers, which would read out every tick. They hear the status line. */
export function Progress({ seat }: { seat: Seat }): JSX.Element | null {
  const line = useTrait(seat, "progress");
  if (!line) return null;
  return (
    <span class="rs-progress" aria-hidden="true">
      {line}
    </span>
  );
}
