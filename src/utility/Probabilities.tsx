import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { DecisionEdit, Send } from "../commands";
import { Check, Remove } from "../controls/choices";
import { Field } from "../controls/Field";
import { useKeys } from "../controls/keys";
import type { StatedView, TableView } from "../generated/protocol";
import { moveFocus } from "./Grid";
import { usePasting } from "./pasting";

interface Props {
  selected: string;
  table: TableView;
  stated: StatedView[];
  edit: Send<DecisionEdit>;
}

/** The probabilities that are stated for each candidate. */
export function Probabilities({ selected, table, stated, edit }: Props): JSX.Element {
  const { actions, outcomes } = table;
  const { run, said, onPaste } = usePasting(edit, [actions, outcomes, stated]);
  const [wanted, setWanted] = useState(false);
  const candidateKeys = useKeys(stated.map((one) => one.candidate));
  const actionKeys = useKeys(actions);
  const outcomeKeys = useKeys(outcomes);

  function cells(candidate: string, action: string | null, row: string[] = []): JSX.Element[] {
    const whose = candidate === selected ? "" : `, for ${candidate}`;
    return outcomes.map((outcome, j) => (
      <td key={outcomeKeys.get(outcome)}>
        <Field
          label={`Probability of ${outcome} after ${action ?? "any action"}${whose}`}
          placeholder="blank"
          value={row[j] ?? ""}
          onPaste={onPaste({ do: "paste_probabilities", candidate, action, outcome })}
          commit={(text) => run(edit({ do: "set_probability", candidate, action, outcome, text }))}
        />
      </td>
    ));
  }

  function heading({ candidate, rows }: StatedView): JSX.Element {
    const outcome = outcomes[0] ?? "";
    const clear = (): unknown =>
      run(edit({ do: "set_probability", candidate, action: null, outcome, text: "" }));
    return (
      <div class="rs-line">
        <span class={candidate === selected ? "rs-grow rs-selected" : "rs-grow"}>
          {candidate}
          {rows.length === 0 && <small>blank, so it cannot win</small>}
        </span>
        {rows.length > 0 && <Remove label={`Leave ${candidate} blank`} click={clear} />}
      </div>
    );
  }

  function rowsOf(one: StatedView): JSX.Element {
    const { candidate, rows } = one;
    const byAction = wanted || rows.length > 1;
    return (
      <tbody key={candidateKeys.get(candidate)}>
        <tr>
          <th scope="row">{heading(one)}</th>
          {byAction ? <td colSpan={outcomes.length} /> : cells(candidate, null, rows[0])}
        </tr>
        {byAction &&
          actions.map((action, i) => (
            <tr key={actionKeys.get(action)}>
              <th scope="row" class="rs-indented">
                {action}
              </th>
              {cells(candidate, action, rows[i] ?? rows[0])}
            </tr>
          ))}
      </tbody>
    );
  }

  return (
    <div class="rs-stack">
      <div class="rs-scroll">
        <table class="rs-table rs-grid rs-odds" aria-label="Probabilities" onKeyDown={moveFocus}>
          <thead>
            <tr>
              <th scope="col">probability for</th>
              {outcomes.map((outcome, j) => (
                <th key={j} scope="col">
                  {outcome}
                </th>
              ))}
            </tr>
          </thead>
          {stated.map(rowsOf)}
        </table>
      </div>
      {said}
      <div class="rs-line rs-wrap">
        <Check checked={wanted} change={setWanted}>
          They depend on the action
        </Check>
        <span class="rs-grow" />
        <span class="rs-hint">Type or paste shares or percentages.</span>
      </div>
    </div>
  );
}
