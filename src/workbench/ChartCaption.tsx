import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Send } from "../commands";
import { Problem } from "../controls/attempt";
import { Segments, Select } from "../controls/choices";
import type { ChartView, DependencePickers, PairsView } from "../generated/protocol";

interface Props {
  view: ChartView;
  send: Send;
  /** Stands under the tabs. */
  children?: ComponentChildren;
}

function Pickers({ view, send }: { view: DependencePickers; send: Send }): JSX.Element {
  return (
    <div class="rs-line rs-wrap rs-pickers">
      <span class="rs-hint">Effect of</span>
      <Select
        label="Feature to plot"
        value={view.feature}
        options={view.features}
        choose={(feature) => send({ do: "look", feature })}
      />
      <span class="rs-hint">coloured by</span>
      <Select
        label="Colour by"
        value={view.color}
        options={[["", "nothing"], ...view.colors]}
        choose={(color) => send({ do: "look", color })}
      />
    </div>
  );
}

function PairPicker({ view, send }: { view: PairsView; send: Send }): JSX.Element {
  return (
    <span class="rs-line rs-pickers">
      Pairs of
      <Select
        label="Feature to open into its pairs"
        value={view.feature}
        options={[["", "no feature"], ...view.features]}
        choose={(feature) => send({ do: "look", feature, pairs: feature })}
      />
    </span>
  );
}

/** Stands under the waterfall, so that no bar moves from under the pointer when it appears. */
export function PairsRemark({ view }: { view: PairsView }): JSX.Element {
  if (view.failed) return <Problem text={view.message} />;
  return (
    <p class="rs-hint rs-result rs-pairs" aria-live="polite">
      {view.message}
    </p>
  );
}

export function ChartCaption({ view, send, children }: Props): JSX.Element {
  const [listing, setListing] = useState(false);
  const { part, rows, message } = view;
  const linked = view.of_features ? "feature" : "candidate";
  return (
    <div class="rs-stack">
      <Segments
        class="rs-tabs"
        label={`${part} charts`}
        value={view.tab}
        options={view.tabs}
        choose={(tab) => send({ do: "look", [part]: tab })}
      />
      {children}
      {view.pickers && <Pickers view={view.pickers} send={send} />}
      {view.failed ? <Problem text={message} /> : message && <p class="rs-empty">{message}</p>}
      {(rows.length > 0 || view.legend.length > 0) && (
        <div class="rs-line rs-wrap rs-hint rs-result">
          {view.legend_title && <span>{view.legend_title}:</span>}
          {view.legend.map(({ label, colour }) => (
            <span key={label} class="rs-name" title={label}>
              <i class="rs-swatch" style={{ background: colour }} />
              {label}
            </span>
          ))}
          <span class="rs-grow" />
          {view.pairs && <PairPicker view={view.pairs} send={send} />}
          {(view.folded > 0 || (view.show_all && view.of_features)) && (
            <button
              type="button"
              class="rs-link"
              onClick={() => send({ do: "look", show_all: !view.show_all })}
            >
              {view.show_all ? "Show fewer" : "Show all"}
            </button>
          )}
          <button
            type="button"
            class="rs-link"
            aria-label={`The ${part} chart as a table`}
            aria-expanded={listing}
            disabled={rows.length === 0}
            onClick={() => setListing(!listing)}
          >
            Numbers
          </button>
        </div>
      )}
      {view.caption && <p class="rs-hint rs-result">{view.caption}</p>}
      <div class="rs-scroll rs-result" hidden={!listing || rows.length === 0}>
        <table class="rs-table rs-numbers">
          <thead>
            <tr>
              {view.headings.map((heading) => (
                <th key={heading} scope="col">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ key, cells: [name, ...figures] }, i) => (
              <tr key={i}>
                <th scope="row" title={name}>
                  {key === null || view.tab === "plans" ? (
                    name
                  ) : (
                    <button
                      type="button"
                      class="rs-link"
                      onClick={() => send({ do: "look", [linked]: key })}
                    >
                      {name}
                    </button>
                  )}
                </th>
                {figures.map((figure, j) => (
                  <td key={j}>{figure}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
