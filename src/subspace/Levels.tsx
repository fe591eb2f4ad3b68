import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Send } from "../commands";
import { whole } from "../controls/format";
import { LevelCount } from "../controls/LevelCount";
import type { CardView, FindLevels, Levels as Found } from "../generated/protocol";

interface Props {
  card: CardView;
  find: Send<FindLevels>;
  toggle: (index: number, chosen: boolean) => unknown;
}

export function Levels({ card, find, toggle }: Props): JSX.Element {
  const [search, setSearch] = useState("");
  const [found, setFound] = useState<Found | null>(null);
  const { column } = card;
  useEffect(() => {
    let wanted = true;
    if (!search || column === null) setFound(null);
    else
      void find({ do: "find_levels", column, search }).then(
        (reply) => wanted && setFound(reply.levels),
      );
    return () => {
      wanted = false;
    };
  }, [search, column]);
  const shown =
    found?.levels.map(
      (level) => card.levels.find((known) => known.index === level.index) ?? level,
    ) ?? card.levels;
  return (
    <div class="rs-chips">
      {card.level_count > card.levels.length && (
        <input
          type="search"
          class="rs-full"
          aria-label={`Find a value of ${card.label}`}
          placeholder={`Search ${whole(card.level_count)} values`}
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      )}
      {shown.map((level) => (
        <button
          type="button"
          key={level.index}
          class={level.own ? "rs-chip rs-mine" : "rs-chip"}
          title={level.own ? `${level.label} (this row)` : level.label}
          aria-pressed={level.chosen}
          onClick={() => toggle(level.index, !level.chosen)}
        >
          <span>{level.label}</span> <LevelCount level={level} />
        </button>
      ))}
      {found === null && card.level_count > shown.length && (
        <span class="rs-hint">and {whole(card.level_count - shown.length)} more</span>
      )}
      {found?.has_more && <span class="rs-hint">and more: type on to narrow them</span>}
      {shown.length === 0 && <span class="rs-hint">No value matches.</span>}
    </div>
  );
}
