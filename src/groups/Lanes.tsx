import type { JSX } from "preact";
import type { LanesView, LaneView } from "../generated/protocol";

const span = ([from, to]: readonly [number, number]): JSX.CSSProperties => ({
  left: `${from}%`,
  width: `${to - from}%`,
});

function Track({ lane, view }: { lane: LaneView; view: LanesView }): JSX.Element {
  return (
    <span class="rs-lane-track" aria-hidden="true">
      {lane.bar && (
        <i
          class="rs-lane-bar"
          style={{ ...span(lane.bar), background: lane.colour, opacity: lane.opacity }}
        />
      )}
      {view.rules.map((at) => (
        <i key={at} class="rs-lane-rule" style={{ left: `${at}%` }} />
      ))}
      {view.thresholds.map((at) => (
        <i key={at} class="rs-lane-rule rs-dotted" style={{ left: `${at}%` }} />
      ))}
      {lane.interval && <i class="rs-lane-interval" style={span(lane.interval)} />}
    </span>
  );
}

interface Props {
  view: LanesView;
  label: string;
  chosen: string;
  /** A lane that stands for several things has no key. */
  choose: (key: string | null) => unknown;
}

/** A bar chart in which each lane is a button. */
export function Lanes({ view, label, chosen, choose }: Props): JSX.Element {
  const longest = Math.max(0, ...view.lanes.map((lane) => lane.text.length));
  return (
    <div class="rs-change" style={{ "--rs-figure-width": `${longest}ch` }}>
      <fieldset class="rs-lanes" aria-label={label}>
        {view.lanes.map((lane) => (
          <button
            type="button"
            class="rs-lane"
            key={lane.key ?? ""}
            aria-pressed={lane.key === chosen}
            onClick={() => choose(lane.key)}
          >
            <span class="rs-lane-name">
              {lane.name}
              {lane.caption && <small class="rs-hint">{lane.caption}</small>}
            </span>
            <Track lane={lane} view={view} />
            <span class="rs-lane-figure">{lane.text}</span>
          </button>
        ))}
      </fieldset>
      <p class="rs-hint">
        {view.legend.map(([name, colour]) => (
          <span key={name} class="rs-lane-key">
            <i class="rs-swatch" style={{ background: colour }} />
            {name}
          </span>
        ))}
        Bars: {view.axis}. {view.caption}
      </p>
    </div>
  );
}
