import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Seat, useTrait } from "../bridge";
import type { Send } from "../commands";
import { Problem, useAttempt } from "../controls/attempt";
import { useVersion } from "../controls/version";
import type { StatusView } from "../generated/protocol";
import { Progress } from "./Progress";

const NOT_YET: StatusView = {
  busy: true,
  chart_is_final: false,
  waiting: "",
  sentences: [],
  difference: "",
  update: "",
  notes: [],
  error: "",
};
const PATIENCE_MS = 3000;

/** Whether the answer to the last edit is taking long. */
function useIsSlow(busy: boolean): boolean {
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    setSlow(false);
    if (!busy) return;
    const timer = setTimeout(() => setSlow(true), PATIENCE_MS);
    return () => clearTimeout(timer);
  }, [busy, useVersion()]);
  return busy && isSlow;
}

/** The style sheet dims every result of the workbench while this is busy. */
export function Status({ seat, send }: { seat: Seat; send: Send }): JSX.Element {
  const view = useTrait(seat, "status") ?? NOT_YET;
  const isSlow = useIsSlow(view.busy);
  const { run, said } = useAttempt();
  const update = (): unknown => run(send({ do: "edit_plan", edit: { do: "update_decision" } }));
  const paragraphs = view.difference ? view.sentences : [view.sentences.join(" ")];
  return (
    <div
      class="rs-status"
      role="status"
      aria-busy={view.busy}
      data-chart-is-final={view.chart_is_final}
    >
      <Progress seat={seat} />
      <span class="rs-working">{view.busy && "Working: what you see is earlier or rough."}</span>
      <Problem text={view.error} />
      {isSlow && view.waiting && <p class="rs-notice rs-waiting">{view.waiting}</p>}
      <div class="rs-result">
        <div class="rs-answer">
          {paragraphs.map((text, i) => (
            <p key={i}>{text || "Working out the first answer…"}</p>
          ))}
        </div>
        {view.difference && (
          <p class="rs-notice rs-difference">
            {view.difference}{" "}
            {view.update && (
              <button type="button" onClick={update}>
                {view.update}
              </button>
            )}
          </p>
        )}
        {said}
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
