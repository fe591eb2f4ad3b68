import type { JSX } from "preact";
import type { Send } from "../commands";
import { Problem, useAttempt } from "../controls/attempt";
import { Check, Picker, plain, Remove, Select } from "../controls/choices";
import { Field } from "../controls/Field";
import { whole } from "../controls/format";
import type { GroupResults, GroupsView, SetGroups } from "../generated/protocol";
import { Lanes } from "./Lanes";

interface Props {
  view: GroupsView;
  send: Send;
  /** Marks a feature in the attribution chart, or none if it is blank. */
  light: (feature: string) => unknown;
}

function Goal({ view, send }: Props): JSX.Element {
  const { run, said } = useAttempt();
  const rows = `all ${whole(view.n_rows)} rows of the data`;
  if (view.goal_is_fixed) {
    return (
      <p class="rs-hint">
        Who meets the goal ({view.goal}), over {rows}?
      </p>
    );
  }
  return (
    <div class="rs-change">
      <div class="rs-line">
        <strong>Goal</strong>
        <Field
          class="rs-grow rs-code"
          label="Goal of the groups"
          placeholder="prediction >= 0.5"
          value={view.goal}
          commit={(goal) => run(send({ do: "edit_plan", edit: { do: "set_plan_options", goal } }))}
        />
      </div>
      {said}
      <p class="rs-hint">Who meets it, over {rows}? The Plan tab shares this goal.</p>
    </div>
  );
}

function Choices({ view, send }: Props): JSX.Element {
  const { run, said } = useAttempt();
  const set = (edit: Omit<SetGroups, "do">): Promise<unknown> =>
    run(send({ do: "set_groups", ...edit }));
  const labels = new Map(view.offered.map(({ name, label }) => [name, label]));
  const names = new Set([...(view.results?.names ?? []), ...(view.versus ? [view.versus] : [])]);
  return (
    <div class="rs-change">
      <div class="rs-line rs-wrap rs-group-columns">
        <strong>Groups by</strong>
        {view.chosen.map(({ name, label }) => (
          <span key={name} class="rs-group-column">
            {label}
            <Remove label={`Stop dividing by ${label}`} click={() => set({ remove: name })} />
          </span>
        ))}
        <Picker
          text={view.chosen.length > 0 ? "+ Cross with" : "+ Column"}
          label="Add a column to divide by"
          names={[...labels.keys()]}
          labelOf={(name) => labels.get(name) ?? name}
          pick={(index) => set({ add: view.offered[index]?.name ?? null })}
        />
      </div>
      {said}
      {view.chosen.length === 0 ? (
        <div class="rs-chips">
          <span class="rs-hint">
            {view.protected.length > 0 ? "Protected:" : "Choose a column such as sex or region."}
          </span>
          {view.protected.map(({ name, label }) => (
            <button type="button" class="rs-chip" key={name} onClick={() => set({ add: name })}>
              <span>{label}</span>
            </button>
          ))}
        </div>
      ) : (
        <>
          <div class="rs-line">
            <span>Compared with</span>
            <Select
              class="rs-grow"
              label="Comparison group"
              value={view.versus}
              options={[["", "the best off"], ...plain([...names])]}
              choose={(versus) => set({ versus })}
            />
          </div>
          <Check
            checked={view.with_changes}
            change={(on) => send({ do: "set_groups", with_changes: on })}
          >
            Find each group's ways to the goal
          </Check>
          {view.with_changes && !view.may_change && (
            <p class="rs-hint">Nothing may change yet. Tick features in the Plan tab.</p>
          )}
        </>
      )}
    </div>
  );
}

function Results({ view, send, light, results }: Props & { results: GroupResults }): JSX.Element {
  const { chosen } = results;
  const click = (feature: string | null): unknown => {
    if (feature === null) return send({ do: "look", show_all: true });
    return light(feature === view.lit ? "" : feature);
  };
  return (
    <div class={`rs-stack ${view.is_stale ? "rs-outdated" : ""}`}>
      <p class="rs-notice">{results.verdict}</p>
      <Lanes
        view={results.ratios}
        label="Groups"
        chosen={chosen.name}
        choose={(group) => send({ do: "look", group })}
      />
      <h3>{chosen.name}</h3>
      {chosen.sentences.map((sentence) => (
        <p key={sentence}>{sentence}</p>
      ))}
      {chosen.proxies && (
        <Lanes
          view={chosen.proxies}
          label="Features that carry the gap"
          chosen={view.lit}
          choose={click}
        />
      )}
      <details>
        <summary class="rs-hint">Notes</summary>
        <ul class="rs-hint">
          {results.notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      </details>
    </div>
  );
}

export function GroupsPanel(props: Props): JSX.Element {
  const { view } = props;
  return (
    <div class="rs-stack rs-groups" aria-busy={view.is_stale}>
      <Goal {...props} />
      <Choices {...props} />
      <Problem text={view.problem} />
      {view.is_stale && !view.results && <p class="rs-empty">Working…</p>}
      {view.results && <Results {...props} results={view.results} />}
    </div>
  );
}
