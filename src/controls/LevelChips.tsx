import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Send } from "../commands";
import type { FindLevels, Level, LevelChoices, Levels } from "../generated/protocol";
import { rows, whole } from "./format";

const MOST_SHOWN = 30;

interface Props {
  label: string;
  choices: LevelChoices;
  find: Send<FindLevels>;
  toggle: (level: Level) => unknown;
  /** Stands before the levels. */
  children?: ComponentChildren;
}

/** How many rows have a level, and their share of the weight where rows differ in it. */
function LevelCount({ level }: { level: Level }): JSX.Element {
  if (!level.share) return <small>{whole(level.count)}</small>;
  return (
    <small title={`${rows(level.count)}, ${level.share} by weight`}>
      {whole(level.count)} · {level.share}
    </small>
  );
}

/** A feature's levels, with a search where they are too many to list. */
export function LevelChips({ label, choices, find, toggle, children }: Props): JSX.Element {
  const [search, setSearch] = useState("");
  const [found, setFound] = useState<Levels | null>(null);
  const { column, listed, total } = choices;
  useEffect(() => {
    let wanted = true;
    if (!search || column === null) setFound(null);
    else
      find({ do: "find_levels", column, search }).then(
        (reply) => wanted && setFound(reply.levels),
        () => wanted && setFound(null),
      );
    return () => {
      wanted = false;
    };
  }, [search, column]);
  const matches =
    found?.levels.map((level) => listed.find((known) => known.index === level.index) ?? level) ??
    listed.filter((level) => level.label.toLowerCase().includes(search.trim().toLowerCase()));
  const shown = matches.filter((level, i) => i < MOST_SHOWN || level.chosen || level.own);
  const isPartial = total > Math.min(listed.length, MOST_SHOWN);
  return (
    <fieldset class="rs-chips" aria-label={`Values of ${label}`}>
      {(isPartial || search !== "") && (
        <input
          type="search"
          class="rs-full"
          aria-label={`Find a value of ${label}`}
          placeholder={`Search ${whole(total)} values`}
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      )}
      {children}
      {shown.map((level) => (
        <button
          type="button"
          key={level.index}
          class={level.own ? "rs-chip rs-mine" : "rs-chip"}
          title={level.own ? `${level.label} (this row)` : level.label}
          aria-pressed={level.chosen}
          onClick={() => toggle(level)}
        >
          <span>{level.label}</span> <LevelCount level={level} />
        </button>
      ))}
      {shown.length === 0 && <span class="rs-hint">No value matches.</span>}
      {search !== "" && (found?.has_more || shown.length < matches.length) && (
        <span class="rs-hint">There are more. Type on to narrow them.</span>
      )}
      {search === "" && shown.length < total && (
        <span class="rs-hint">and {whole(total - shown.length)} more</span>
      )}
    </fieldset>
  );
}
