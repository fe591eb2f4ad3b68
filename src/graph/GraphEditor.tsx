import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type GraphEdit, type Send, uniqueId } from "../commands";
import { useAttempt } from "../controls/attempt";
import { Check, matching, Remove } from "../controls/choices";
import { drag } from "../controls/drag";
import { whole } from "../controls/format";
import { labeller } from "../controls/labels";
import type { GraphView, PlaceFeatures } from "../generated/protocol";
import { layOut } from "./layout";
import { textMeasurer } from "./measure";

const MOST_CHIPS = 30;
const MOST_ARROWS = 10;

/** Says how much of a list is folded away, and opens it. */
function More(props: {
  count: number;
  open: boolean;
  change: (open: boolean) => void;
}): JSX.Element | null {
  if (props.count <= 0) return null;
  return (
    <button
      type="button"
      class="rs-link"
      aria-expanded={props.open}
      onClick={() => props.change(!props.open)}
    >
      {props.open ? "Show fewer" : `Show ${whole(props.count)} more`}
    </button>
  );
}

export function GraphEditor({
  view,
  send,
  lit,
}: {
  view: GraphView;
  send: Send;
  lit?: string;
}): JSX.Element {
  const { run, said } = useAttempt();
  const [chosen, setChosen] = useState<string[]>([]);
  const [source, setSource] = useState<string | null>(null);
  const [search, setSearch] = useState("");
  const [marker] = useState(uniqueId);
  const [everyChip, setEveryChip] = useState(false);
  const [everyArrow, setEveryArrow] = useState(false);
  const labelOf = labeller(view.labels);
  const layout = useMemo(() => {
    const widthOf = textMeasurer();
    return layOut(view, (name) => widthOf(labelOf(name)));
  }, [JSON.stringify([view.components, view.edges])]);
  const edit = (edit: GraphEdit): Promise<unknown> => run(send({ do: "edit_graph", edit }));
  const leader = (i: number): string => view.components[i]?.members[0] ?? "";
  const label = (i: number): string => view.components[i]?.label ?? "";

  /** A target is a component's number, or one of the other places that a feature can go. */
  function place(features: string[], target: string): void {
    const where = /^\d/.test(target) ? "beside" : (target as PlaceFeatures["where"]);
    setChosen([]);
    void edit({ do: "place_features", features, where, beside: leader(Number(target)) });
  }

  function connect(cause: string, target: string): void {
    const effect = leader(Number(target));
    setSource(null);
    if (effect && effect !== cause) void edit({ do: "set_arrow", cause, effect, present: true });
  }

  function chip(name: string): JSX.Element {
    const isChosen = chosen.includes(name);
    const carried = isChosen ? chosen : [name];
    return (
      <button
        type="button"
        key={name}
        class={name === lit ? "rs-chip rs-draggable rs-lit" : "rs-chip rs-draggable"}
        title={name}
        aria-pressed={isChosen}
        onClick={() =>
          setChosen(isChosen ? chosen.filter((other) => other !== name) : [...chosen, name])
        }
        onPointerDown={(event) =>
          drag(event, carried.map(labelOf).join(", "), (target) => place(carried, target))
        }
      >
        <span>{labelOf(name)}</span>
      </button>
    );
  }

  const zone = (target: string, text: string): JSX.Element => (
    <button
      type="button"
      class="rs-zone"
      data-drop={target}
      aria-disabled={!chosen.length}
      onClick={() => chosen.length && place(chosen, target)}
    >
      {text}
    </button>
  );
  const waiting = matching(view.unplaced.map(labelOf), search).map((i) => view.unplaced[i] ?? "");
  return (
    <div class="rs-stack">
      <div class="rs-tray rs-chips" data-drop="out">
        {(view.unplaced.length > MOST_CHIPS || search) && (
          <input
            type="search"
            class="rs-full"
            aria-label="Find a feature"
            placeholder={`Search ${view.unplaced.length} features`}
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        )}
        {(everyChip ? waiting : waiting.slice(0, MOST_CHIPS)).map(chip)}
        <More count={waiting.length - MOST_CHIPS} open={everyChip} change={setEveryChip} />
        {waiting.length > 1 && (
          <button type="button" class="rs-link" onClick={() => setChosen(waiting)}>
            Choose all {waiting.length}
          </button>
        )}
        {view.unplaced.length === 0 && <span class="rs-hint">Every feature is placed.</span>}
      </div>
      <div class="rs-line">
        {zone("last", view.components.length ? "Next stage" : "First stage")}
        {zone("apart", "On its own")}
        {view.components.length > 0 && zone("out", "Take out")}
      </div>
      <div class="rs-scroll">
        <div class="rs-canvas" style={{ width: layout.width, height: layout.height }}>
          <svg width={layout.width} height={layout.height} aria-hidden="true">
            <marker
              id={marker}
              viewBox="0 0 8 8"
              refX="8"
              refY="4"
              markerWidth="6"
              markerHeight="6"
              orient="auto"
            >
              <path d="M0,0L8,4L0,8z" />
            </marker>
            {layout.paths.map((path, i) => (
              <path key={i} class="rs-arrow" d={path} marker-end={`url(#${marker})`} />
            ))}
          </svg>
          {view.components.map(({ members, confounded }, i) => {
            const { x: left, y: top, width, height } = layout.boxes[i] ?? {};
            const aiming = source !== null && source !== leader(i);
            return (
              <fieldset
                key={leader(i)}
                class={confounded ? "rs-node rs-confounded" : "rs-node"}
                aria-label={`Component ${label(i)}`}
                data-drop={i}
                style={{ left, top, width, height }}
              >
                <div class="rs-members">{members.map(chip)}</div>
                {aiming || chosen.some((name) => !members.includes(name)) ? (
                  <button
                    type="button"
                    class="rs-zone"
                    onClick={() => (aiming ? connect(source, String(i)) : place(chosen, String(i)))}
                  >
                    {aiming ? "Arrow to here" : "Move here"}
                  </button>
                ) : (
                  <Check
                    checked={confounded}
                    change={(confounded) =>
                      edit({ do: "set_confounded", member: leader(i), confounded })
                    }
                  >
                    confounded
                  </Check>
                )}
                <button
                  type="button"
                  class="rs-port"
                  aria-label={`Draw an arrow from ${label(i)}`}
                  title="Drag to another stage to draw an arrow"
                  aria-pressed={source === leader(i)}
                  onClick={() => setSource(source === leader(i) ? null : leader(i))}
                  onPointerDown={(event) =>
                    drag(event, `${label(i)} →`, (target) => connect(leader(i), target))
                  }
                />
              </fieldset>
            );
          })}
        </div>
      </div>
      {said}
      {view.edges.length > 0 && (
        <ul class="rs-list rs-arrows" aria-label="Arrows">
          {(everyArrow ? view.edges : view.edges.slice(0, MOST_ARROWS)).map(([from, to]) => (
            <li key={`${from} ${to}`} class="rs-line">
              <span class="rs-name" title={label(from)}>
                {label(from)}
              </span>
              →
              <span class="rs-name" title={label(to)}>
                {label(to)}
              </span>
              <span class="rs-grow" />
              <Remove
                label={`Delete the arrow from ${label(from)} to ${label(to)}`}
                click={() =>
                  edit({ do: "set_arrow", cause: leader(from), effect: leader(to), present: false })
                }
              />
            </li>
          ))}
        </ul>
      )}
      <More count={view.edges.length - MOST_ARROWS} open={everyArrow} change={setEveryArrow} />
      <p class="rs-hint">
        {view.components.length === 0
          ? "Drag the root causes to “First stage”, then their effects to “Next stage”. Or click features to choose several, then click where they go."
          : "Drag from a dot to draw an arrow."}
        {view.components.length > 0 &&
          view.unplaced.length > 0 &&
          " Features left in the tray count as background causes of all the others."}
        {layout.paths.includes("") &&
          " Arrows that a longer path implies are listed but not drawn."}
      </p>
    </div>
  );
}
