import type { JSX } from "preact";
import type { DecisionEdit, Send } from "../commands";
import { useAttempt } from "../controls/attempt";
import { Remove } from "../controls/choices";
import { Field } from "../controls/Field";
import type { EditLabel, ProspectView, TableView } from "../generated/protocol";

/** Whether pasted text is more than one cell's worth. The kernel does the reading. */
export const isBlock = (text: string, inName: boolean): boolean =>
  (inName ? /[\t\n\r]/ : /[\t\n\r;]|\S\s+\S/).test(text.trim());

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
  twoOutcomes?: boolean;
}

export function Grid({ table, edit, prospects, twoOutcomes, recourse }: Props): JSX.Element {
  const { run, said } = useAttempt();
  const { actions, outcomes } = table;
  const relabel = (fields: Omit<EditLabel, "do">): Promise<unknown> =>
    run(edit({ ...fields, do: "edit_label" }));
  const pasteAt =
    (inName: boolean, action = actions[0] ?? "", outcome = outcomes[0] ?? "") =>
    (event: ClipboardEvent): void => {
      const text = event.clipboardData?.getData("text/plain") ?? "";
      event.stopPropagation();
      if (!isBlock(text, inName)) return;
      event.preventDefault();
      void run(edit({ do: "paste_utilities", action, outcome, text }));
    };
  const name = (
    axis: EditLabel["axis"],
    old: string,
    place: number,
    removable: boolean,
  ): JSX.Element => (
    <div class="rs-line" title={old}>
      <Field
        class="rs-grow"
        label={`Name of ${axis} ${place + 1}`}
        value={old}
        onPaste={pasteAt(true)}
        commit={(text) => relabel({ axis, old, new: text })}
      />
      {removable && (
        <Remove label={`Remove the ${axis} ${old}`} click={() => relabel({ axis, old })} />
      )}
    </div>
  );
  return (
    <div class="rs-stack">
      <div class="rs-scroll">
        <table class="rs-table rs-grid" aria-label="Utilities" onKeyDown={moveFocus}>
          <thead>
            <tr>
              <th scope="col">utility of</th>
              {outcomes.map((outcome, j) => (
                <th key={j} scope="col">
                  {name("outcome", outcome, j, !twoOutcomes && outcomes.length > 1)}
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
                  expected
                </th>
              )}
            </tr>
          </thead>
          <tbody>
            {actions.map((action, i) => {
              const prospect = prospects?.find((each) => each.action === action);
              return (
                <tr key={i} class={prospect?.best ? "rs-best" : ""}>
                  <th scope="row">{name("action", action, i, actions.length > 1)}</th>
                  {outcomes.map((outcome, j) => (
                    <td key={j}>
                      <Field
                        label={`Utility of ${action} if ${outcome}`}
                        value={table.cells[i]?.[j] ?? ""}
                        onPaste={pasteAt(false, action, outcome)}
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
                    <td class="rs-result">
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
        <button type="button" class="rs-add" onClick={() => relabel({ axis: "action" })}>
          + Action
        </button>
        {!twoOutcomes && (
          <button type="button" class="rs-add" onClick={() => relabel({ axis: "outcome" })}>
            + Outcome
          </button>
        )}
        <span class="rs-grow" />
        <span class="rs-hint">Or paste a block into any cell.</span>
      </div>
    </div>
  );
}
