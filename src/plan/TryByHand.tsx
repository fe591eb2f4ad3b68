import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Send } from "../commands";
import { useAdding } from "../controls/adding";
import { Problem } from "../controls/attempt";
import { Picker, Remove } from "../controls/choices";
import { LevelChips } from "../controls/LevelChips";
import { useVersion } from "../controls/version";
import type { FeatureLine, Level, Tried } from "../generated/protocol";
import type { PlanProps } from "./editing";

const TYPING_MS = 120;

/** Text as it is typed, or a level. */
type Value = string | Level;

interface Outcome {
  /** What it is the answer to. */
  asked: string;
  tried?: Tried | null;
  error?: string;
}

interface ValueProps {
  list: string;
  line: FeatureLine;
  value: Value;
  set: (value: Value) => void;
  remove: () => void;
  send: Send;
}

function TriedValue({ list, line, value, set, remove, send }: ValueProps): JSX.Element {
  const { label, levels } = line;
  const level = typeof value === "string" ? null : value;
  const known = levels?.listed ?? [];
  const isListed = level === null || known.some((each) => each.index === level.index);
  const listed = (isListed ? known : [...known, level]).map((each) => ({
    ...each,
    chosen: each.index === level?.index,
  }));
  return (
    <div class="rs-change" data-list={list}>
      <div class="rs-line">
        <span class="rs-grow">
          {label} <small>{line.own}</small>
        </span>
        {!levels && (
          <input
            type="text"
            class="rs-bound rs-long"
            aria-label={`Try a value of ${label}`}
            placeholder="as it is"
            autocomplete="off"
            value={typeof value === "string" ? value : ""}
            onInput={(event) => set(event.currentTarget.value)}
          />
        )}
        <Remove label={`Stop trying ${label}`} click={remove} />
      </div>
      {levels && (
        <LevelChips
          label={`${label} to try`}
          choices={{ ...levels, listed }}
          find={send}
          toggle={(each) => set(each.chosen ? "" : each)}
        />
      )}
    </div>
  );
}

/** The values are this viewer's own, and are no edit. */
export function TryByHand({ view, send }: PlanProps): JSX.Element {
  const [entries, setEntries] = useState(new Map<string, Value>());
  const [outcome, setOutcome] = useState<Outcome | null>(null);
  const { list, add } = useAdding();
  const given = [...entries].filter(([, value]) => value !== "");
  const values = Object.fromEntries(
    given.map(([name, value]) => [name, typeof value === "string" ? value : value.index]),
  );
  const asked = JSON.stringify([useVersion(), values]);
  useEffect(() => {
    if (given.length === 0) return setOutcome(null);
    let wanted = true;
    const ask = (): unknown =>
      send({ do: "try_values", values }).then(
        (reply) => wanted && setOutcome({ asked, tried: reply.tried }),
        (error: Error) => wanted && setOutcome({ asked, error: error.message }),
      );
    const timer = setTimeout(ask, TYPING_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [asked]);

  const set = (name: string, value: Value): void =>
    setEntries((old) => new Map(old).set(name, value));
  const remove = (name: string): void =>
    setEntries((old) => new Map([...old].filter(([each]) => each !== name)));
  const byName = new Map(view.features.map((line) => [line.name, line]));
  const offered = [...byName.keys()].filter((name) => !entries.has(name));
  const tried = outcome?.tried;
  return (
    <fieldset class="rs-stack" aria-label="Try by hand">
      <div class="rs-line rs-wrap">
        <h3 class="rs-grow">{view.is_cohort ? "Try by hand, for every row" : "Try by hand"}</h3>
        <Picker
          text="+ Value"
          label="Try a value by hand"
          names={offered}
          labelOf={(name) => byName.get(name)?.label ?? name}
          pick={(index) => {
            add();
            set(offered[index] ?? "", "");
          }}
        />
      </div>
      {[...entries].map(([name, value]) => {
        const line = byName.get(name);
        return (
          line && (
            <TriedValue
              key={name}
              list={list}
              line={line}
              value={value}
              set={(value) => set(name, value)}
              remove={() => remove(name)}
              send={send}
            />
          )
        );
      })}
      {outcome && (
        <div class={outcome.asked === asked ? "" : "rs-outdated"} aria-live="polite">
          {tried && (
            <p class={tried.meets_goal ? "rs-notice rs-met" : "rs-notice"}>
              <strong>{tried.text}</strong> {tried.notes.join(" ")}
            </p>
          )}
          <Problem text={outcome.error ?? ""} />
        </div>
      )}
    </fieldset>
  );
}
