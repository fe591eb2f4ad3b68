import type { JSX } from "preact";
import { type Seat, useTrait } from "../bridge";
import { Problem } from "../controls/attempt";
import type { StatusView } from "../generated/protocol";

const NOT_YET: StatusView = { busy: true, sentences: [], notes: [], error: "" };

/** The style sheet dims every result of the workbench while this is busy. */
export function Status({ seat }: { seat: Seat }): JSX.Element {
  const view = useTrait(seat, "status") ?? NOT_YET;
  return (
    <div class="rs-status" role="status" aria-busy={view.busy}>
      <span class="rs-working">{view.busy && "Working: what you see is earlier or rough."}</span>
      <Problem text={view.error} />
      <div class="rs-result">
        <p class="rs-answer">{view.sentences.join(" ") || "Working out the first answer…"}</p>
        {view.notes.length > 0 && (
          <ul class="rs-hint">
            {view.notes.map((note) => (
              <li key={note}>{note}</li>
            ))}
          </ul>
        )}
      </div>
    </div>
  );
}
