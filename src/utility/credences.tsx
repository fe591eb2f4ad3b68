import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type DecisionEdit, type Send, uniqueId } from "../commands";
import { useAttempt } from "../controls/attempt";
import { Picker, Remove, Select } from "../controls/choices";
import { drag } from "../controls/drag";
import { Field } from "../controls/Field";
import type { AuditView, ChangeView, SetAudit, SetChange } from "../generated/protocol";

type Edit = Send<DecisionEdit>;

export function Changes(props: {
  action: string;
  changes: ChangeView[];
  features: string[];
  effort?: string;
  edit: Edit;
}): JSX.Element {
  const { action, changes, features } = props;
  const { run, said } = useAttempt();
  const set = (feature: string, fields: Partial<SetChange>): Promise<unknown> =>
    run(props.edit({ ...fields, do: "set_change", action, feature }));
  return (
    <fieldset class="rs-card" aria-label={`What ${action} changes`}>
      <div class="rs-line rs-wrap">
        <strong class="rs-name" title={action}>
          {action}
        </strong>
        <span class="rs-hint rs-name rs-grow" title="The mean cost of its moves, as a utility">
          {changes.length ? props.effort && `effort: ${props.effort}` : "changes nothing"}
        </span>
        <Picker
          text="+ Change"
          label={`Add a change to ${action}`}
          names={features}
          pick={(index) => set(features[index] ?? "", {})}
        />
      </div>
      {changes.map(({ feature, how, amount }) => (
        <div class="rs-line" key={feature}>
          <Select
            label={`How ${action} changes ${feature}`}
            value={how}
            options={[
              ["any", "change"],
              ["up", "raise"],
              ["down", "lower"],
              ["set", "set"],
            ]}
            choose={(how) => set(feature, { how })}
          />
          <span class="rs-name rs-grow" title={feature}>
            {feature}
          </span>
          <span class="rs-hint rs-cost">{how === "set" ? "to" : "by at most"}</span>
          <Field
            class="rs-bound"
            label={`${how === "set" ? "Value" : "Cap"} for ${feature} in ${action}`}
            placeholder="any"
            value={amount}
            commit={(amount) => set(feature, { amount })}
          />
          <Remove
            label={`Remove the change of ${feature}`}
            click={() => set(feature, { how: "remove" })}
          />
        </div>
      ))}
      {changes
        .filter((change) => change.in_full)
        .map(({ feature, in_full }) => (
          <p class="rs-hint" key={feature}>
            In full: {in_full}
          </p>
        ))}
      {said}
    </fieldset>
  );
}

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
        <span>Material past</span>
        <Field
          label="Materiality"
          value={audit.materiality}
          commit={(materiality) => set({ materiality })}
        />
      </div>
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
