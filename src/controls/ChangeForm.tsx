import type { JSX } from "preact";
import type { Send } from "../commands";
import type { ChangeView, FindLevels, Level, LimitChange } from "../generated/protocol";
import { useAttempt } from "./attempt";
import { Select } from "./choices";
import { Field } from "./Field";
import { LevelChips } from "./LevelChips";

export type ChangeFields = Omit<LimitChange, "do" | "feature">;

const HOWS: Record<ChangeView["how"], string> = {
  any: "change",
  up: "raise",
  down: "lower",
  set: "set to",
};

interface Props {
  change: ChangeView;
  /** Whose change it is: an action's name, or "a plan". */
  owner: string;
  edit: Send<ChangeFields>;
  find: Send<FindLevels>;
}

/** The limits and the cost of one change, for a plan and for an action alike. */
export function ChangeForm({ change, owner, edit, find }: Props): JSX.Element {
  const { run, said } = useAttempt();
  const { label, how, levels } = change;
  const set = (fields: ChangeFields): Promise<unknown> => run(edit(fields));
  const sets = how === "set";
  const valueClass = change.is_date ? "rs-bound rs-long" : "rs-bound";

  function field(
    part: "amount" | "low" | "high" | "cost",
    name: string,
    placeholder: string,
    className = "rs-bound",
  ): JSX.Element {
    return (
      <Field
        class={className}
        label={`${name} ${label} in ${owner}`}
        placeholder={placeholder}
        value={change[part]}
        commit={(text) => set({ [part]: text })}
      />
    );
  }

  function toggle(level: Level): Promise<unknown> {
    return set(level.chosen && !sets ? { unchoose: level.index } : { choose: level.index });
  }

  return (
    <div class="rs-change">
      <div class="rs-line rs-wrap">
        <Select
          label={`How ${owner} changes ${label}`}
          value={how}
          options={change.hows.map((each) => [each, HOWS[each]] as const)}
          choose={(how) => set({ how })}
        />
        {sets && !levels && field("amount", "Value for", "", valueClass)}
        {sets && !levels && <span class="rs-hint">{change.unit}</span>}
        {!sets && change.cap_unit !== null && (
          <>
            <span class="rs-hint">by at most</span>
            {field("amount", "Cap for", "any")}
            <span class="rs-hint">{change.amount.endsWith("%") ? "" : change.cap_unit}</span>
          </>
        )}
      </div>
      {!sets && !levels && (
        <div class="rs-line rs-wrap">
          <span class="rs-hint">to between</span>
          {field("low", "Lowest", change.is_date ? "yyyy-mm-dd" : "any", valueClass)}
          <span class="rs-hint">and</span>
          {field("high", "Highest", change.is_date ? "yyyy-mm-dd" : "any", valueClass)}
          <span class="rs-hint">{change.unit}</span>
        </div>
      )}
      {levels && (
        <LevelChips label={`${label} in ${owner}`} choices={levels} find={find} toggle={toggle}>
          {!sets && (
            <button
              type="button"
              class="rs-chip"
              aria-pressed={!levels.listed.some((level) => level.chosen)}
              onClick={() => set({ clear: "levels" })}
            >
              to any
            </button>
          )}
        </LevelChips>
      )}
      <div class="rs-line rs-wrap">
        <span class="rs-hint">costs</span>
        {field("cost", "Cost of", "default")}
        <span class="rs-hint rs-grow">{change.cost_per}</span>
        <button
          type="button"
          class="rs-link"
          aria-label={`Reset the limits and cost of ${label} in ${owner}`}
          disabled={change.in_words === ""}
          onClick={() => set({ clear: "all" })}
        >
          Reset
        </button>
      </div>
      {change.is_partly_shown && <p class="rs-hint">In full: {change.in_words}</p>}
      {said}
    </div>
  );
}
