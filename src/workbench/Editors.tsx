import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { PanelProps } from "../bridge";
import { Segments } from "../controls/choices";
import type { EditorsView } from "../generated/protocol";
import { GraphEditor } from "../graph/GraphEditor";
import { ReviewPanel } from "../review/ReviewPanel";
import { Builder } from "../subspace/Builder";
import { DecisionPanel } from "../utility/DecisionPanel";
import { Candidates } from "./Candidates";
import { Settings } from "./Settings";

function reviewTitle(lapsed: boolean, openComments = 0): string {
  if (lapsed) return "Review ⚠";
  return openComments > 0 ? `Review (${openComments})` : "Review";
}

export function Editors({ view, outcome, file, send }: PanelProps<EditorsView>): JSX.Element {
  const [tab, setTab] = useState("candidates");
  const signatures = file.review?.signatures ?? [];
  const lapsed = signatures.some(
    (one) => !signatures.some((other) => other.current && other.author === one.author),
  );
  const open = file.review?.comments.filter((comment) => !comment.resolved_by).length;
  const tabs: [string, string, JSX.Element][] = [
    ["candidates", "Compare with", <Candidates key="candidates" view={view} send={send} />],
    [
      "graph",
      "Causal order",
      <div key="graph" class="rs-stack">
        <GraphEditor view={view.graph} send={send} lit={view.lit} />
        {!view.graph_in_use && view.graph.components.length > 0 && (
          <p class="rs-notice">
            The values do not use this order yet.{" "}
            <button
              type="button"
              class="rs-link"
              onClick={() => send({ do: "set_value_function", kind: "causal" })}
            >
              Use causal values
            </button>
          </p>
        )}
      </div>,
    ],
    [
      "decision",
      "Decision",
      <DecisionPanel
        key="decision"
        view={view.decision}
        outcome={outcome}
        selected={view.selected}
        send={send}
      >
        {view.goal && <Builder view={view.goal} send={send} target="goal" />}
      </DecisionPanel>,
    ],
    ["settings", "Method", <Settings key="settings" view={view.settings} send={send} />],
    ["review", reviewTitle(lapsed, open), <ReviewPanel key="review" file={file} send={send} />],
  ];
  // Every tab stays mounted, so that half-typed text survives a look at another.
  return (
    <div class="rs-editors rs-stack">
      <Segments
        class="rs-tabs"
        label="Editors"
        value={tab}
        options={tabs.map(([name, text]) => [name, text] as const)}
        choose={setTab}
      />
      {lapsed && <p class="rs-error">A signature has lapsed: something changed after signing.</p>}
      {tabs.map(([name, , panel]) => (
        <div key={name} hidden={name !== tab}>
          {panel}
        </div>
      ))}
    </div>
  );
}
