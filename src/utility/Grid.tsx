import type { JSX } from "preact";
import type { DecisionEdit, Send } from "../commands";
import { useAdding } from "../controls/adding";
import { plain, Remove, Segments } from "../controls/choices";
import { Field } from "../controls/Field";
import { useKeys } from "../controls/keys";
import type { EditLabel, ProspectView, Reply, TableView } from "../generated/protocol";
import { usePasting } from "./pasting";

/** Whether text that is pasted into a name is more than a name. The kernel does the reading. */
export const isBlock = (text: string): boolean => /[\t\n\r]/.test(text.trim());

const STEPS: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  Enter: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** Arrow keys and Enter move between cells, as in a spreadsheet. */
export function moveFocus(event: KeyboardEvent): void {
  const input = event.target;
  const step = STEPS[event.key];
  if (!step || !(input instanceof HTMLInputElement) || event.isComposing) return;
  const [down, right] = step;
  if (
    (right < 0 && input.selectionStart) ||
    (right > 0 && input.selectionEnd !== input.value.length)
  )
    return;
  const cell = input.closest<HTMLTableCellElement>("td, th");
  const row = input.closest("tr");
  const next = input
    .closest("table")
    ?.rows[(row?.rowIndex ?? 0) + down]?.cells[(cell?.cellIndex ?? 0) + right]?.querySelector(
      "input",
    );
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.select();
}

interface Props {
  table: TableView;
  edit: Send<DecisionEdit>;
  prospects?: ProspectView[];
  /** Under recourse, a credence is a share of the reference and not a chance. */
  recourse?: boolean;
  /** What the first outcome stands for, where there must be two. */
  firstMeans?: string;
}

export function Grid({ table, edit, prospects, firstMeans, recourse }: Props): JSX.Element {
  const { run, said, onPaste } = usePasting(edit, table);
  const { actions, outcomes } = table;
  const actionKeys = useKeys(actions);
  const outcomeKeys = useKeys(outcomes);
  const { list, add } = useAdding();
  const relabel = (fields: Omit<EditLabel, "do">): Promise<Reply | undefined> =>
    run(edit({ ...fields, do: "edit_label" }));
  const cell = (action = actions[0] ?? "", outcome = outcomes[0] ?? "") =>
    ({ do: "paste_utilities", action, outcome }) as const;
  const name = (
    axis: EditLabel["axis"],
    old: string,
    place: number,
    removable: boolean,
  ): JSX.Element => (
    <div class="rs-line" title={old} data-list={list}>
      <Field
        class="rs-grow"
        label={`Name of ${axis} ${place + 1}`}
        value={old}
        onPaste={onPaste(axis === "action" ? cell(old) : cell(undefined, old), isBlock)}
        commit={(text) => relabel({ axis, old, new: text })}
      />
      {removable && (
        <Remove label={`Remove the ${axis} ${old}`} click={() => relabel({ axis, old })} />
      )}
    </div>
  );
  return (
    <div class="rs-stack">
      {firstMeans && (
        <div class="rs-line rs-wrap">
          <span>Which outcome means that {firstMeans}?</span>
          <Segments
            class="rs-segments rs-marking"
            label={`The outcome that means that ${firstMeans}`}
            value={outcomes[0] ?? ""}
            // In an order that a click does not change, so that no button moves under the pointer.
            options={plain([...outcomes].sort())}
            choose={(outcome) =>
              outcome !== outcomes[0] && run(edit({ do: "mark_outcome", outcome }))
            }
          />
        </div>
      )}
      <div class="rs-scroll">
        <table class="rs-table rs-grid" aria-label="Utilities" onKeyDown={moveFocus}>
          <thead>
            <tr>
              <th scope="col">utility of</th>
              {outcomes.map((outcome, j) => (
                <th key={outcomeKeys.get(outcome)} scope="col">
                  {name("outcome", outcome, j, !firstMeans && outcomes.length > 1)}
                  {firstMeans && (
                    <small class={j === 0 ? "rs-marked" : ""}>
                      {j === 0 ? `✓ ${firstMeans}` : "otherwise"}
                    </small>
                  )}
                </th>
              ))}
              {prospects && (
                <th
                  scope="col"
                  class="rs-result"
                  title={
                    recourse
                      ? "The share of the reference whose values would be enough"
                      : `The chance of “${outcomes[0]}”`
                  }
                >
                  {recourse ? "enough" : "chance"}
                </th>
              )}
              {prospects && (
                <th scope="col" class="rs-result" title="Expected utility">
                  expected{prospects.some((each) => each.effort) && <small>less effort</small>}
                </th>
              )}
            </tr>
          </thead>
          <tbody>
            {actions.map((action, i) => {
              const prospect = prospects?.find((each) => each.action === action);
              return (
                <tr key={actionKeys.get(action)} class={prospect?.best ? "rs-best" : ""}>
                  <th scope="row">{name("action", action, i, actions.length > 1)}</th>
                  {outcomes.map((outcome, j) => (
                    <td key={outcomeKeys.get(outcome)}>
                      <Field
                        label={`Utility of ${action} if ${outcome}`}
                        value={table.cells[i]?.[j] ?? ""}
                        onPaste={onPaste(cell(action, outcome))}
                        commit={(text) => run(edit({ do: "set_utility", action, outcome, text }))}
                      />
                    </td>
                  ))}
                  {prospects && (
                    <td class="rs-result">
                      {prospect?.chance ?? "–"}
                      <small>{prospect?.interval}</small>
                    </td>
                  )}
                  {prospects && (
                    <td class="rs-result" title={prospect?.arithmetic}>
                      {prospect?.expected ?? "–"}
                      <small>{prospect?.best && "best"}</small>
                    </td>
                  )}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      {said}
      <div class="rs-line">
        <button type="button" class="rs-add" onClick={() => add(relabel({ axis: "action" }))}>
          + Action
        </button>
        {!firstMeans && (
          <button type="button" class="rs-add" onClick={() => add(relabel({ axis: "outcome" }))}>
            + Outcome
          </button>
        )}
        <span class="rs-grow" />
        <span class="rs-hint">Or paste a block into any cell.</span>
      </div>
    </div>
  );
}
