import type { ComponentChildren, JSX } from "preact";
import type { DecisionEdit, Send } from "../commands";
import { Problem, useAttempt } from "../controls/attempt";
import { Segments } from "../controls/choices";
import { useKeys } from "../controls/keys";
import type {
  ChooseDecision,
  DecisionView,
  OutcomeView,
  ProspectView,
} from "../generated/protocol";
import { Changes } from "./Changes";
import { AuditForm, PreferenceList } from "./credences";
import { Grid } from "./Grid";
import { Probabilities } from "./Probabilities";

const KINDS = [
  ["recourse", "Recourse", "What should this person do to reach a goal?"],
  ["audit", "Audit", "Does the model treat one group differently?"],
  ["stated", "Stated", "Type your own probabilities for each candidate."],
  ["preference", "Preference", "No numbers: put the candidates in order."],
] as const;

/** Why "expected" is less than the utilities suggest, worked out for the best action. */
function Effort(props: { prospects: ProspectView[]; selected: string }): JSX.Element | null {
  const best = props.prospects.find((each) => each.best);
  if (!best?.arithmetic) return null;
  return (
    <p class="rs-hint rs-result">
      For “{best.action}”, <strong>{best.arithmetic}</strong>. Effort is the mean cost of moving to
      the values of each row of “{props.selected}”, whereas a plan’s cost is that of one move. A
      cost that you type counts in full. Default costs are scaled by half the gap between the
      action’s utilities.
    </p>
  );
}

interface Props {
  view: DecisionView;
  outcome: OutcomeView;
  selected: string;
  send: Send;
  /** The editor of a recourse goal. */
  children: ComponentChildren;
}

export function DecisionPanel({ view, outcome, selected, send, children }: Props): JSX.Element {
  const { run, said } = useAttempt();
  const edit: Send<DecisionEdit> = (edit) => send({ do: "edit_decision", edit });
  const { kind, table } = view;
  const actionKeys = useKeys(table?.actions ?? []);
  const choose = (chosen: string): unknown =>
    chosen !== kind && run(edit({ do: "choose_decision", kind: chosen as ChooseDecision["kind"] }));
  if (kind === "none") {
    return (
      <div class="rs-stack">
        <p class="rs-hint">
          A decision picks the candidate whose explanation is most useful, and ends in an action.
          Start from one of these.
        </p>
        {KINDS.map(([value, name, purpose]) => (
          <button type="button" key={value} class="rs-template" onClick={() => choose(value)}>
            <strong>{name}</strong> <span class="rs-hint">{purpose}</span>
          </button>
        ))}
        {said}
      </div>
    );
  }
  return (
    <div class="rs-stack">
      <Segments
        label="Kind of decision"
        value={kind}
        options={[...KINDS.map(([value, name]) => [value, name] as const), ["none", "None"]]}
        choose={choose}
      />
      {said}
      {kind === "preference" && <PreferenceList names={view.preference} edit={edit} />}
      {view.audit && <AuditForm audit={view.audit} edit={edit} />}
      {table && (
        <Grid
          table={table}
          edit={edit}
          prospects={outcome.prospects}
          firstMeans={view.first_means}
          recourse={kind === "recourse"}
        />
      )}
      {table && (
        <p class="rs-hint rs-result">
          {view.hint}{" "}
          {kind === "recourse"
            ? `“Enough” is the share of “${selected}” whose values would reach it.`
            : `Chances are against “${selected}”.`}{" "}
          {outcome.remark}
        </p>
      )}
      {kind === "recourse" && <Effort prospects={outcome.prospects} selected={selected} />}
      <Problem text={outcome.problem} />
      {table && kind === "stated" && (
        <Probabilities selected={selected} table={table} stated={view.stated} edit={edit} />
      )}
      {table && kind === "recourse" && (
        <>
          <h3>What each action changes</h3>
          {table.actions.map((action, i) => (
            <Changes
              key={actionKeys.get(action)}
              action={action}
              changes={view.changes[i] ?? []}
              features={view.changeable}
              effort={outcome.prospects.find((each) => each.action === action)?.effort}
              edit={edit}
              find={send}
            />
          ))}
          <h3>Goal</h3>
          {children}
        </>
      )}
    </div>
  );
}
