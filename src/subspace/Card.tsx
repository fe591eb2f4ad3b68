import type { JSX } from "preact";
import type { Send, SubspaceEdit } from "../commands";
import { useAttempt } from "../controls/attempt";
import { Check, Remove, Select } from "../controls/choices";
import { Field } from "../controls/Field";
import { rows, whole } from "../controls/format";
import { LevelChips } from "../controls/LevelChips";
import type { CardView, ChangeCondition, FindLevels } from "../generated/protocol";
import { Brush } from "./Brush";

const MODES: Record<CardView["mode"], string> = {
  range: "in a range",
  values: "is one of",
  same: "same as this row",
  within: "near this row",
  at_least_own: "at least this row's",
  at_most_own: "at most this row's",
  hold: "held at this row's",
  expression: "expression",
};

const LONGEST_SHORT_BOUND = 10;

interface Props {
  card: CardView;
  list: string;
  lit: boolean;
  edit: Send<SubspaceEdit>;
  find: Send<FindLevels>;
}

export function Card({ card, list, lit, edit, find }: Props): JSX.Element {
  const { run, said } = useAttempt();
  const { key, label, mode } = card;
  const change = (fields: Partial<ChangeCondition>, gesture?: string): Promise<unknown> =>
    run(edit({ ...fields, do: "change_condition", key }, gesture));
  const absolute = mode === "range" || mode === "values";

  function bound(
    side: "low" | "high",
    name: string,
    included: string,
    excluded: string,
  ): JSX.Element {
    const strict = card[`${side}_strict`];
    return (
      <>
        <button
          type="button"
          class="rs-icon"
          aria-label={`Leave out the ${name} of ${label} itself`}
          title={strict ? "The bound itself is left out" : "The bound itself is included"}
          aria-pressed={strict}
          onClick={() => change({ [`${side}_strict`]: !strict })}
        >
          {strict ? excluded : included}
        </button>
        <Field
          class={card[side].length > LONGEST_SHORT_BOUND ? "rs-bound rs-long" : "rs-bound"}
          label={`${name} of ${label}`}
          placeholder="any"
          value={card[side]}
          commit={(text) => change({ [side]: text })}
        />
      </>
    );
  }

  return (
    <fieldset
      class={lit ? "rs-card rs-lit" : "rs-card"}
      aria-label={`Condition on ${label}`}
      data-list={list}
    >
      <div class="rs-line">
        {mode === "expression" ? (
          <Field
            class="rs-grow rs-code"
            label="Expression"
            value={card.source}
            commit={(text) => run(edit({ do: "write_condition", key, text }))}
          />
        ) : (
          <>
            <strong class="rs-name" title={label}>
              {label}
            </strong>
            <Select
              class="rs-quiet"
              label={`Test of ${label}`}
              value={mode}
              options={card.modes.map((each) => [each, MODES[each]] as const)}
              choose={(mode) => change({ mode })}
            />
            <span class="rs-grow" />
          </>
        )}
        {card.cost !== null && (
          <span
            class="rs-hint rs-cost"
            title={`Without this condition there would be ${rows(card.cost)} more.`}
          >
            {card.cost ? `−${rows(card.cost)}` : "no cost"}
          </span>
        )}
        <Remove
          label={`Remove the condition on ${label}`}
          click={() => run(edit({ do: "remove_condition", key }))}
        />
      </div>
      {card.histogram && (
        <Brush
          label={label}
          histogram={card.histogram}
          brush={mode === "range" ? (brush, gesture) => void change({ brush }, gesture) : undefined}
          takeBack={(gesture) =>
            void change({ low: card.low, high: card.high, gaps: card.missing }, gesture)
          }
        />
      )}
      {card.levels.length > 0 && (
        <LevelChips
          label={label}
          choices={{ listed: card.levels, total: card.level_count, column: card.column }}
          find={find}
          toggle={({ index, chosen }) => change(chosen ? { unchoose: index } : { choose: index })}
        />
      )}
      {mode !== "expression" && (
        <div class="rs-line rs-wrap">
          {mode === "range" && card.histogram && bound("low", "minimum", "≥", ">")}
          {mode === "range" && card.histogram && bound("high", "maximum", "≤", "<")}
          {mode === "within" && "within"}
          {mode === "within" && (
            <Field
              class={card.width.length > LONGEST_SHORT_BOUND ? "rs-bound rs-long" : "rs-bound"}
              label={`Width for ${label}`}
              value={card.width}
              commit={(width) => change({ width })}
            />
          )}
          {mode === "within" && card.width_unit}
          {card.own && mode !== "values" && (
            <span class="rs-hint rs-mine" title={card.own}>
              this row: {card.own}
            </span>
          )}
          <span class="rs-grow" />
          {absolute && card.missing_count > 0 && (
            <Select
              class="rs-quiet"
              label={`Missing values of ${label}`}
              value={card.missing}
              options={[
                ["out", `without the ${whole(card.missing_count)} missing`],
                ["in", `with the ${whole(card.missing_count)} missing`],
                ["only", `only the ${whole(card.missing_count)} missing`],
              ]}
              choose={(missing) => change({ gaps: missing })}
            />
          )}
          {mode !== "hold" && (
            <Check
              label={`Negate the condition on ${label}`}
              checked={card.negated}
              change={(negated) => change({ negated })}
            >
              not
            </Check>
          )}
        </div>
      )}
      {said}
    </fieldset>
  );
}
