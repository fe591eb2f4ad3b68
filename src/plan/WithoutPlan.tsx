import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Send } from "../commands";
import { useAttempt } from "../controls/attempt";
import { whole } from "../controls/format";
import type { PlanResults } from "../generated/protocol";

const SHOWN_AT_FIRST = 12;

/** The rows of a cohort that have no plan. A click opens one. */
export function WithoutPlan({ results, send }: { results: PlanResults; send: Send }): JSX.Element {
  const { run, said } = useAttempt();
  const [showsAll, setShowsAll] = useState(false);
  const { without_plan: named, n_without_plan: total } = results;
  const shown = showsAll ? named : named.slice(0, SHOWN_AT_FIRST);
  return (
    <fieldset class="rs-chips" aria-label="Rows with no plan">
      <span class="rs-hint">Rows with no plan:</span>
      {shown.map(({ label, position, is_proved }, i) => (
        <button
          type="button"
          key={i}
          class="rs-chip"
          title={is_proved ? "No allowed plan exists" : "No plan was found"}
          disabled={position === null}
          onClick={() => position !== null && run(send({ do: "pick_row", position }))}
        >
          <span>{label}</span>
        </button>
      ))}
      {named.length > SHOWN_AT_FIRST && (
        <button type="button" class="rs-link" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer" : `and ${whole(total - shown.length)} more`}
        </button>
      )}
      {showsAll && total > named.length && (
        <span class="rs-hint">
          The first {whole(named.length)} of {whole(total)}. The script under Code gives all.
        </span>
      )}
      {said}
    </fieldset>
  );
}
