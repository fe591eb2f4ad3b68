import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Problem, useAttempt } from "../controls/attempt";
import { rows, whole } from "../controls/format";
import type { PlanLine, PlanResults } from "../generated/protocol";
import { editing, type PlanProps } from "./editing";
import { WithoutPlan } from "./WithoutPlan";

const SHOWN_AT_FIRST = 6;

type ResultsProps = PlanProps & { results: PlanResults };

function Words({ line }: { line: PlanLine }): JSX.Element {
  return (
    <>
      <span class="rs-grow">
        {line.text} {line.follows && <small>{line.follows}</small>}
      </span>
      {line.rows && <span class="rs-hint rs-cost">{line.rows}</span>}
      {line.prediction && (
        <span class="rs-figures">
          <span>
            <small>prediction</small> {line.prediction}
          </span>
          <small>cost {line.cost}</small>
        </span>
      )}
    </>
  );
}

/** With nothing ticked: the features that are enough on their own. */
function Alone({ results, send }: ResultsProps): JSX.Element {
  const { run, said } = useAttempt();
  const [showsAll, setShowsAll] = useState(false);
  const { lines } = results;
  return (
    <>
      <ul class="rs-list rs-plan-lines" aria-label="Single changes">
        {(showsAll ? lines : lines.slice(0, SHOWN_AT_FIRST)).map((line) => (
          <li key={line.key} class="rs-plan-line">
            <Words line={line} />
            <button
              type="button"
              aria-label={`Allow ${line.text}`}
              title="Tick it as something that may change"
              onClick={() => run(editing(send)({ do: "allow", features: [line.key] }))}
            >
              Allow
            </button>
          </li>
        ))}
      </ul>
      {said}
      <p class="rs-hint">
        {lines.length > SHOWN_AT_FIRST && (
          <button type="button" class="rs-link" onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? "Show fewer" : `Show all ${whole(lines.length)}`}
          </button>
        )}{" "}
        For plans of several changes, with limits and costs, tick what may change in the Plan tab.
      </p>
    </>
  );
}

function Ticked({ view, results, send }: ResultsProps): JSX.Element {
  const { run, said } = useAttempt();
  const edit = editing(send);
  const { lines } = results;
  const chosen = lines.find((line) => line.key === view.chosen);
  const support = chosen?.support ?? null;
  return (
    <>
      <ol class="rs-list rs-plan-lines" aria-label="Plans">
        {lines.map((line) => (
          <li key={line.key}>
            {line.support === null ? (
              <div class="rs-plan-line">
                <Words line={line} />
              </div>
            ) : (
              <button
                type="button"
                class="rs-plan-line"
                aria-pressed={line === chosen}
                onClick={() => run(send({ do: "look", plan: line.key }))}
              >
                <Words line={line} />
              </button>
            )}
          </li>
        ))}
      </ol>
      <div class="rs-line rs-wrap">
        {chosen && support !== null && (
          <button
            type="button"
            title="Adds these rows of the data as a candidate"
            disabled={support === 0}
            onClick={() => run(edit({ do: "adopt_region", plan: chosen.key }))}
          >
            {support
              ? `Compare with its region, where the goal is met (${rows(support)})`
              : "No row in its region meets the goal"}
          </button>
        )}
        <button
          type="button"
          onClick={() => run(edit({ do: "make_actions", plans: lines.map((line) => line.key) }))}
        >
          Make these the actions of a decision
        </button>
      </div>
      {said}
    </>
  );
}

export function PlanList({ view, send }: PlanProps): JSX.Element {
  // While new plans are worked out the last ones hold their place, dimmed.
  const last = useRef(view);
  if (view.results || view.problem) last.current = view;
  const shown = last.current;
  const { results } = shown;
  const isOutdated = shown !== view;
  if (view.problem) return <Problem text={view.problem} />;
  if (!results) return <p class="rs-empty">Working out what would change it…</p>;
  const Lines = results.are_alone ? Alone : Ticked;
  return (
    <div
      class={isOutdated ? "rs-stack rs-plans rs-outdated" : "rs-stack rs-plans"}
      aria-busy={isOutdated}
    >
      <p>
        <strong>Goal: {shown.goal?.in_words}.</strong> {results.summary}
        {(isOutdated || (results.are_alone && !view.is_final)) && <small> Working…</small>}
      </p>
      {(results.are_alone || results.lines.length > 0) && (
        <Lines view={shown} results={results} send={send} />
      )}
      {results.n_without_plan > 0 && <WithoutPlan results={results} send={send} />}
      {results.notes.length > 0 && (
        <details>
          <summary>The terms of these plans</summary>
          <ul class="rs-hint">
            {results.notes.map((note) => (
              <li key={note}>{note}</li>
            ))}
          </ul>
        </details>
      )}
    </div>
  );
}
