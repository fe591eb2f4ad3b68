import type { JSX } from "preact";
import { Problem, useAttempt } from "../controls/attempt";
import { Field } from "../controls/Field";
import type { GoalView, PlanView } from "../generated/protocol";
import { editing, type PlanProps } from "./editing";
import { Features } from "./Features";
import { TryByHand } from "./TryByHand";

const SOURCES: Record<GoalView["source"], string> = {
  own: "Set here.",
  explainer: "The explainer's goal.",
  decision: "The decision's goal.",
  "other side": "None was given, so this one is a guess: type your own.",
};

function Goal({ view, send }: PlanProps): JSX.Element {
  const { run, said } = useAttempt();
  const set = (goal: string): Promise<unknown> =>
    run(editing(send)({ do: "set_plan_options", goal }));
  const { goal } = view;
  return (
    <div class="rs-change">
      <div class="rs-line">
        <strong class="rs-cost">Goal</strong>
        <Field
          class="rs-grow rs-code"
          label="Goal of the plans"
          value={goal?.text ?? ""}
          commit={set}
        />
        {goal?.source === "own" && (
          <button type="button" class="rs-link" onClick={() => set("")}>
            Use the usual goal
          </button>
        )}
      </div>
      {said}
      {goal && (
        <p class="rs-hint">
          {SOURCES[goal.source]} {goal.standing}
        </p>
      )}
    </div>
  );
}

function Options({ view, send }: PlanProps): JSX.Element {
  const { run, said } = useAttempt();
  const edit = editing(send);
  return (
    <div class="rs-change">
      <div class="rs-line rs-wrap rs-plan-options">
        <span>Up to</span>
        <Field
          label="Number of alternatives"
          value={view.k}
          commit={(k) => run(edit({ do: "set_plan_options", k }))}
        />
        <span>{view.is_cohort ? "kinds of plan" : "plans"}, with at most</span>
        <Field
          label="Most changes in a plan"
          placeholder="any"
          value={view.max_changes}
          commit={(text) => run(edit({ do: "set_plan_options", max_changes: text }))}
        />
        <span>changes each</span>
      </div>
      {said}
    </div>
  );
}

/** The list of plans may be under another tab, or a screen away. */
function Outcome({ view }: { view: PlanView }): JSX.Element | null {
  const { results } = view;
  if (view.problem) return <Problem text={view.problem} />;
  if (!view.features.some((line) => line.is_ticked)) return null;
  const chosen = results?.lines.find((line) => line.key === view.chosen);
  const text = chosen && !view.is_cohort ? `${chosen.text}.` : results?.summary;
  return <p class="rs-notice">{text ?? "Working…"}</p>;
}

export function PlanPanel({ view, send }: PlanProps): JSX.Element {
  return (
    <div class="rs-stack rs-plan">
      <Goal view={view} send={send} />
      <Features view={view} send={send} />
      <div class="rs-line">
        <h3 class="rs-grow">Plans</h3>
        <button type="button" class="rs-add" onClick={() => send({ do: "look", reward: "plans" })}>
          Show the plans
        </button>
      </div>
      <Outcome view={view} />
      <Options view={view} send={send} />
      <p class="rs-hint">
        Plans keep to the data's range, and to combinations that the data does not rule out. By
        default a move costs the share of the data that it passes, and a switch 0.5.
        {view.is_causal && " Features downstream in the causal order respond."}
      </p>
      <TryByHand view={view} send={send} />
    </div>
  );
}
