import type { JSX } from "preact";
import { type Seat, useTrait } from "../bridge";
import type { Send } from "../commands";
import { type Options, Segments } from "../controls/choices";
import type { EditorsView } from "../generated/protocol";
import { GroupsPanel } from "../groups/GroupsPanel";
import { PlanPanel } from "../plan/PlanPanel";
import { ReviewPanel } from "../review/ReviewPanel";
import type { Names } from "../review/saving";
import { Builder } from "../subspace/Builder";
import { DecisionPanel } from "../utility/DecisionPanel";
import { Candidates } from "./Candidates";
import { CausalOrder } from "./CausalOrder";
import { EditLog } from "./EditLog";
import { Settings } from "./Settings";

function reviewTitle(lapsed: boolean, openComments = 0): string {
  if (lapsed) return "Review ⚠";
  return openComments > 0 ? `Review (${openComments})` : "Review";
}

interface Props {
  seat: Seat;
  send: Send;
  tab: string;
  openTab: (tab: string) => void;
  names: Names;
}

// Each of these follows a trait of its own, so that a new answer does not redraw every tab.

function Plan({ seat, send }: { seat: Seat; send: Send }): JSX.Element {
  const view = useTrait(seat, "plan");
  return view ? <PlanPanel view={view} send={send} /> : <p class="rs-empty">Working…</p>;
}

function Groups({ seat, send }: { seat: Seat; send: Send }): JSX.Element {
  const view = useTrait(seat, "groups");
  const light = (feature: string): unknown => {
    const { folded, drawn } = seat.get("attribution");
    const isFolded = feature !== "" && folded > 0 && !drawn.includes(feature);
    return send({ do: "look", feature, show_all: isFolded ? true : null });
  };
  if (!view) return <p class="rs-empty">Working…</p>;
  return <GroupsPanel view={view} send={send} light={light} />;
}

function Decision(props: { seat: Seat; send: Send; view: EditorsView }): JSX.Element {
  const { seat, send, view } = props;
  const outcome = useTrait(seat, "outcome");
  return (
    <DecisionPanel view={view.decision} outcome={outcome} selected={view.selected} send={send}>
      {view.goal && <Builder view={view.goal} send={send} target="goal" />}
    </DecisionPanel>
  );
}

function Review({ seat, send, names }: Props): JSX.Element | null {
  const file = useTrait(seat, "file");
  return file && <ReviewPanel file={file} send={send} names={names} />;
}

function Tabs(props: Props & { titles: Options<string> }): JSX.Element {
  const review = useTrait(props.seat, "file")?.review;
  const lapsed = review?.signatures.some((each) => !each.current) ?? false;
  const open = review?.comments.filter((comment) => !comment.resolved_by).length;
  const options = props.titles.map(
    ([name, title]) => [name, name === "review" ? reviewTitle(lapsed, open) : title] as const,
  );
  return (
    <>
      <Segments
        class="rs-tabs"
        label="Editors"
        value={props.tab}
        options={options}
        choose={props.openTab}
      />
      {lapsed && props.tab !== "review" && (
        <p class="rs-error">
          A signature has lapsed.{" "}
          <button type="button" class="rs-link" onClick={() => props.openTab("review")}>
            See what changed
          </button>
        </p>
      )}
    </>
  );
}

export function Editors(props: Props): JSX.Element {
  const { seat, send, tab } = props;
  const view = useTrait(seat, "editors");
  if (!view) return <p class="rs-editors rs-empty">Loading…</p>;
  const tabs: [string, string, JSX.Element][] = [
    ["candidates", "Compare with", <Candidates key="candidates" view={view} send={send} />],
    ["plan", "Plan", <Plan key="plan" seat={seat} send={send} />],
    ["groups", "Groups", <Groups key="groups" seat={seat} send={send} />],
    ["graph", "Causal order", <CausalOrder key="graph" view={view} send={send} />],
    ["decision", "Decision", <Decision key="decision" seat={seat} send={send} view={view} />],
    ["settings", "Method", <Settings key="settings" view={view.settings} send={send} />],
    [
      "review",
      "Review",
      <div key="review" class="rs-stack">
        <Review {...props} />
        <EditLog edits={view.edits} />
      </div>,
    ],
  ];
  // Every tab stays mounted, so that half-typed text survives a look at another.
  return (
    <div class="rs-editors rs-stack">
      <Tabs {...props} titles={tabs.map(([name, title]) => [name, title] as const)} />
      {tabs.map(([name, , panel]) => (
        <div key={name} hidden={name !== tab}>
          {panel}
        </div>
      ))}
    </div>
  );
}
