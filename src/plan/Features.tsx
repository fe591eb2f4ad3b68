import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useAttempt } from "../controls/attempt";
import { whole } from "../controls/format";
import type { FeatureLine, Locked } from "../generated/protocol";
import { editing, type PlanProps } from "./editing";
import { FeatureRow } from "./FeatureRow";

const SHOWN_AT_FIRST = 15;

function LockedFeatures({ locked }: { locked: Locked[] }): JSX.Element {
  const reasons = [...new Set(locked.map((each) => each.reason))];
  const labels = (reason: string): string[] =>
    locked.filter((each) => each.reason === reason).map((each) => each.label);
  return (
    <>
      {reasons.map((reason) => (
        <p class="rs-hint" key={reason}>
          Locked, {reason}: {labels(reason).join(", ")}
        </p>
      ))}
    </>
  );
}

/** What may change, beside what each feature would take on its own. */
export function Features({ view, send }: PlanProps): JSX.Element {
  const { run, said } = useAttempt();
  const [search, setSearch] = useState("");
  const [showsAll, setShowsAll] = useState(false);
  // A line that was ticked stays in place when it is unticked.
  const [onceTicked] = useState(() => new Set<string>());
  const { features } = view;
  for (const line of features) if (line.is_ticked) onceTicked.add(line.name);
  const wanted = search.trim().toLowerCase();
  const matches = features.filter((line) =>
    [line.label, line.name].some((text) => text.toLowerCase().includes(wanted)),
  );
  const shown = matches.filter(
    (line, i) => showsAll || i < SHOWN_AT_FIRST || onceTicked.has(line.name),
  );
  const allow = (lines: FeatureLine[], allowed: boolean): Promise<unknown> =>
    run(editing(send)({ do: "allow", features: lines.map((line) => line.name), allowed }));
  const ticked = matches.filter((line) => line.is_ticked);
  const unticked = matches.filter((line) => !line.is_ticked && !line.problem);
  return (
    <div class="rs-stack">
      {features.length > SHOWN_AT_FIRST && (
        <input
          type="search"
          aria-label="Find a feature to change"
          placeholder={`Search ${whole(features.length)} features`}
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      )}
      <div>
        <div class="rs-feature-line rs-feature-head">
          <h3>May change</h3>
          <h3>{view.alone_heading}</h3>
        </div>
        <ul class="rs-list" aria-label="What may change">
          {shown.map((line) => (
            <FeatureRow key={line.name} line={line} isPending={!view.is_final} send={send} />
          ))}
        </ul>
        {view.is_weighted && <p class="rs-hint">Bars and percentages are by weight.</p>}
      </div>
      {wanted !== "" && matches.length === 0 && <p class="rs-hint">No feature matches.</p>}
      <div class="rs-line rs-wrap">
        <button type="button" class="rs-link" onClick={() => allow(unticked, true)}>
          {wanted ? "Tick these" : "Tick all"}
        </button>
        <button type="button" class="rs-link" onClick={() => allow(ticked, false)}>
          {wanted ? "Untick these" : "Untick all"}
        </button>
        <span class="rs-grow" />
        {(showsAll || shown.length < matches.length) && (
          <button type="button" class="rs-link" onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? "Show fewer" : `Show all ${whole(matches.length)}`}
          </button>
        )}
      </div>
      {said}
      <LockedFeatures locked={view.locked} />
    </div>
  );
}
