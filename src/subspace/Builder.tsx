import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Send, SubspaceEdit } from "../commands";
import { useAdding } from "../controls/adding";
import { Problem, useAttempt } from "../controls/attempt";
import { Check, Picker, Remove, Select } from "../controls/choices";
import { Field } from "../controls/Field";
import { rows, whole } from "../controls/format";
import { labeller } from "../controls/labels";
import type { ChangeSampling, EditSubspace, SubspaceView } from "../generated/protocol";
import { Card } from "./Card";

interface Props {
  view: SubspaceView;
  send: Send;
  target: EditSubspace["target"];
  name?: string;
  lit?: string;
  /** Stands beside the count. */
  children?: ComponentChildren;
}

export function editing(send: Send, target: EditSubspace["target"], name = ""): Send<SubspaceEdit> {
  return (edit, gesture) => send({ do: "edit_subspace", target, name, edit }, gesture);
}

export function Builder({ view, send, target, name, lit, children }: Props): JSX.Element {
  const { run, said } = useAttempt();
  const [writing, setWriting] = useState(false);
  const edit = editing(send, target, name);
  const { list, add } = useAdding();
  const addCondition = (column: string | null): void =>
    add(run(edit({ do: "add_condition", column })));
  const columns = [null, ...view.columns];
  const { relax, cohort } = view;
  const labelOf = labeller(view.labels);
  async function write(text: string): Promise<unknown> {
    const reply = await run(edit({ do: "write_condition", text }));
    if (reply) setWriting(false);
    return reply;
  }
  return (
    <div class="rs-stack">
      {view.cards.map((card) => (
        <Card
          key={card.key}
          card={card}
          list={list}
          lit={card.column === lit}
          edit={edit}
          find={send}
        />
      ))}
      {view.cards.length === 0 && <p class="rs-hint">With no condition, every row belongs.</p>}
      {writing && (
        <div class="rs-line">
          <Field
            class="rs-grow rs-code"
            label="New expression"
            placeholder="age < 30 or job.isin([2, 3])"
            value=""
            commit={write}
            autoFocus
            cancel={() => setWriting(false)}
          />
          <Remove label="Cancel" click={() => setWriting(false)} />
        </div>
      )}
      <div class="rs-line rs-wrap">
        <Picker
          text="+ Condition"
          label="Add a condition"
          names={columns.map((column) => column ?? "prediction")}
          labelOf={labelOf}
          pick={(index) => addCondition(columns[index] ?? null)}
        />
        <button type="button" class="rs-add" onClick={() => setWriting(true)}>
          + Expression
        </button>
        {lit && view.columns.includes(lit) && !view.cards.some((card) => card.column === lit) && (
          <button type="button" class="rs-chip rs-lit" onClick={() => addCondition(lit)}>
            <span>+ {labelOf(lit)}</span>
          </button>
        )}
      </div>
      {said}
      <Problem text={view.problem} />
      {target !== "goal" && (
        <div class="rs-line rs-wrap">
          <span class="rs-count" aria-live="polite">
            <strong>{cohort?.sizes ?? whole(view.count)}</strong>{" "}
            {view.form === "uniform" ? "made-up rows" : `of ${rows(view.total)}`}
            {view.share && `, ${view.share} by weight`}
            {cohort && " for each explained row"}
          </span>
          {children}
        </div>
      )}
      {view.weighting && <p class="rs-hint">{view.weighting}</p>}
      {cohort?.nobody && <p class="rs-notice">{cohort.nobody}</p>}
      {cohort && <p class="rs-hint">{cohort.remarks.join(" ")}</p>}
      {relax && target !== "goal" && (
        <p class="rs-error">
          No row meets every condition.{" "}
          <button
            type="button"
            onClick={() => run(edit({ do: "remove_condition", key: relax.key }))}
          >
            Drop “{relax.text}”
          </button>
        </p>
      )}
    </div>
  );
}

/** The rarer ways to make a reference. */
export function Sampling({
  view,
  edit,
  cutoff,
  uniform,
}: {
  view: SubspaceView;
  edit: Send<SubspaceEdit>;
  cutoff: string;
  uniform: boolean;
}): JSX.Element {
  const { run, said } = useAttempt();
  const change = (fields: Partial<ChangeSampling>): Promise<unknown> =>
    run(edit({ ...fields, do: "change_sampling" }));
  const { nearest } = view;
  return (
    <div class="rs-stack">
      {view.form === "rows" && (
        <>
          <Check checked={nearest !== null} change={(on) => change({ cutoff: on ? cutoff : "" })}>
            Only those who just pass a cut-off
          </Check>
          {nearest && (
            <div class="rs-line rs-wrap">
              the{" "}
              <Field
                class="rs-bound"
                label="Number of rows"
                value={nearest.n}
                commit={(nearest) => change({ nearest })}
              />{" "}
              nearest
              <Select
                label="Passing side"
                value={nearest.above ? "above" : "below"}
                options={[
                  ["above", "above"],
                  ["below", "below"],
                ]}
                choose={(side) => change({ above: side === "above" })}
              />
              <Field
                class="rs-bound"
                label="Cut-off"
                value={nearest.cutoff}
                commit={(cutoff) => change({ cutoff })}
              />
            </div>
          )}
          <Check checked={view.shuffle} change={(shuffle) => change({ shuffle })}>
            Shuffle each feature on its own
          </Check>
        </>
      )}
      {uniform && (
        <Check checked={view.form === "uniform"} change={(uniform) => change({ uniform })}>
          Made-up rows, spread evenly over the ranges
        </Check>
      )}
      {said}
    </div>
  );
}
