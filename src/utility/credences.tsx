import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type DecisionEdit, type Send, uniqueId } from "../commands";
import { useAttempt } from "../controls/attempt";
import { Select } from "../controls/choices";
import { drag } from "../controls/drag";
import { Field } from "../controls/Field";
import type { AuditView, SetAudit } from "../generated/protocol";

type Edit = Send<DecisionEdit>;

const DIRECTIONS: [AuditView["direction"], string][] = [
  ["either", "Either way"],
  ["higher", "Only if the group is higher"],
  ["lower", "Only if the group is lower"],
];

export function AuditForm({ audit, edit }: { audit: AuditView; edit: Edit }): JSX.Element {
  const { run, said } = useAttempt();
  const [list] = useState(uniqueId);
  const set = (fields: Partial<SetAudit>): Promise<unknown> =>
    run(edit({ ...fields, do: "set_audit" }));
  return (
    <div class="rs-stack">
      <div class="rs-form">
        <span>Audit</span>
        <Select
          label="Audited column"
          value={audit.feature}
          options={audit.columns}
          choose={(feature) => set({ feature })}
        />
        <span>Group</span>
        <Field label="Group" list={list} value={audit.group} commit={(group) => set({ group })} />
        <span>Versus</span>
        <Field
          label="Versus"
          list={list}
          placeholder="all others"
          value={audit.versus}
          commit={(versus) => set({ versus })}
        />
        <span>Material past{audit.unit && ` (${audit.unit})`}</span>
        <Field
          label="Materiality"
          value={audit.materiality}
          commit={(materiality) => set({ materiality })}
        />
        <span>Direction</span>
        <Select
          label="Direction"
          value={audit.direction}
          options={DIRECTIONS}
          choose={(direction) => set({ direction: direction as AuditView["direction"] })}
        />
      </div>
      <p class="rs-hint">
        A group is a value, several with semicolons between them, or a condition such as
        age&nbsp;&gt;=&nbsp;62.
      </p>
      <datalist id={list}>
        {audit.levels.map((level) => (
          <option key={level} value={level} />
        ))}
      </datalist>
      {said}
    </div>
  );
}

export function PreferenceList({ names, edit }: { names: string[]; edit: Edit }): JSX.Element {
  const { run, said } = useAttempt();
  const move = (candidate: string, index: number): Promise<unknown> =>
    run(edit({ do: "prefer", candidate, place: index }));
  return (
    <div class="rs-stack">
      <p class="rs-hint">Drag the candidates into order, the most useful first.</p>
      <ol class="rs-list rs-stack">
        {names.map((name, index) => (
          <li
            key={name}
            class="rs-card rs-line rs-draggable"
            data-drop={index}
            onPointerDown={(event) =>
              drag(event, name, (target) => void move(name, Number(target)))
            }
          >
            <span class="rs-hint">{index + 1}</span>
            <span class="rs-name rs-grow" title={name}>
              {name}
            </span>
            <button
              type="button"
              class="rs-icon"
              aria-label={`Move ${name} up`}
              disabled={index === 0}
              onClick={() => move(name, index - 1)}
            >
              ↑
            </button>
            <button
              type="button"
              class="rs-icon"
              aria-label={`Move ${name} down`}
              disabled={index === names.length - 1}
              onClick={() => move(name, index + 1)}
            >
              ↓
            </button>
          </li>
        ))}
      </ol>
      {said}
    </div>
  );
}
