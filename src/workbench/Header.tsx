import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Seat, useTrait } from "../bridge";
import type { Command, Send } from "../commands";
import { useAttempt, withdraw } from "../controls/attempt";
import { Segments } from "../controls/choices";
import { LetterDrawer } from "../letter/LetterDrawer";
import { type Names, useSaving } from "../review/saving";
import { RowTable } from "../rows/RowTable";
import { Builder } from "../subspace/Builder";
import { CodeDrawer } from "./CodeDrawer";
import { FUNCTIONS } from "./Settings";

type Drawer = "rows" | "code" | "letter";

interface Props {
  seat: Seat;
  send: Send;
  /** The whole workbench, whose keys the header answers. */
  node: HTMLElement;
  openTab: (tab: string) => void;
  names: Names;
}

function travelOf(event: KeyboardEvent): "undo" | "redo" | null {
  const typing = "textarea, input:not([type=checkbox], [type=radio], [data-sent=true])";
  if ((event.target as HTMLElement).matches(typing)) return null;
  if (!event.ctrlKey && !event.metaKey) return null;
  const key = event.key.toLowerCase();
  if (key === "z") return event.shiftKey ? "redo" : "undo";
  return key === "y" ? "redo" : null;
}

function Arrow(props: {
  label: string;
  sign: string;
  isPossible: boolean;
  click: () => unknown;
}): JSX.Element {
  return (
    <button
      type="button"
      class="rs-icon"
      aria-label={props.label}
      title={props.label}
      disabled={!props.isPossible}
      data-repeats
      onClick={props.click}
    >
      {props.sign}
    </button>
  );
}

export function Header({ seat, send, node, openTab, names }: Props): JSX.Element | null {
  const view = useTrait(seat, "header");
  const file = useTrait(seat, "file");
  const { run, said } = useAttempt();
  const saving = useSaving(file, send, names);
  const [drawer, setDrawer] = useState<Drawer | null>(null);
  const [browsing, setBrowsing] = useState(false);
  const act = (command: Command): Promise<unknown> => run(send(command));
  const toggle = (name: Drawer): void => setDrawer(drawer === name ? null : name);

  async function travel(way: "undo" | "redo"): Promise<void> {
    const reply = await run(send({ do: way }));
    if (reply?.place) openTab(reply.place);
  }

  useEffect(() => {
    const press = (event: KeyboardEvent): void => {
      if (event.key === "Escape") {
        setDrawer(null);
        withdraw();
      }
      const way = travelOf(event);
      if (!way) return;
      event.preventDefault();
      void travel(way);
    };
    node.addEventListener("keydown", press);
    return () => node.removeEventListener("keydown", press);
  }, [node, send]);

  function pick(position: number, add: boolean): void {
    void act({ do: "pick_row", position, add });
    setBrowsing(false);
    if (!add) setDrawer(null);
  }

  if (!view || !file) return null;
  const cohort = browsing ? null : view.cohort;
  return (
    <div class="rs-header rs-stack">
      <div class="rs-line rs-wrap">
        <button
          type="button"
          class="rs-subject"
          title="Choose the rows to explain"
          aria-expanded={drawer === "rows"}
          onClick={() => toggle("rows")}
        >
          <span class="rs-name">{view.rows}</span> ▾
        </button>
        <h2 class="rs-grow">{view.question}</h2>
        <div class="rs-line rs-wrap">
          {view.function_of !== null && <small>This candidate’s own:</small>}
          {view.asymmetric && <small>Asymmetric</small>}
          <Segments
            label="Value function"
            value={view.function}
            options={FUNCTIONS}
            choose={(kind) => act({ do: "set_value_function", kind, candidate: view.function_of })}
          />
          <Arrow label="Undo" sign="↶" isPossible={view.can_undo} click={() => travel("undo")} />
          <Arrow label="Redo" sign="↷" isPossible={view.can_redo} click={() => travel("redo")} />
          <button
            type="button"
            aria-expanded={drawer === "letter"}
            onClick={() => toggle("letter")}
          >
            Letter
          </button>
          <button type="button" aria-expanded={drawer === "code"} onClick={() => toggle("code")}>
            Code
          </button>
          <button
            type="button"
            title={saving.name}
            disabled={saving.isSaved || saving.pending}
            onClick={saving.save}
          >
            {saving.isSaved ? "Saved" : "Save"}
          </button>
        </div>
      </div>
      {saving.said}
      {said ??
        (view.others_edit && (
          <p class="rs-hint" role="status">
            <strong>{view.others_edit.author}</strong> made the last edit. {view.others_edit.words}
          </p>
        ))}
      {drawer === "rows" && (
        <div class="rs-drawer rs-stack">
          <div class="rs-line rs-wrap">
            <Segments
              label="Rows to explain"
              value={cohort ? "cohort" : "rows"}
              options={[
                ["rows", "Pick a row"],
                ["cohort", "A cohort"],
              ]}
              choose={(kind) => {
                setBrowsing(kind === "rows");
                if (kind === "cohort") void act({ do: "use_cohort" });
              }}
            />
            <span class="rs-hint">{cohort ? view.cohort_rule : "Hold Ctrl to pick several."}</span>
          </div>
          {cohort ? (
            <div class="rs-narrow">
              <Builder view={cohort} send={send} target="cohort" />
            </div>
          ) : (
            <RowTable send={send} picked={view.picked} pick={pick} />
          )}
        </div>
      )}
      {drawer === "letter" && <LetterDrawer send={send} />}
      {drawer === "code" && <CodeDrawer send={send} />}
    </div>
  );
}
