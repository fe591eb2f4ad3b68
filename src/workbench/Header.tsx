import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { PanelProps } from "../bridge";
import type { Command } from "../commands";
import { useAttempt } from "../controls/attempt";
import { Segments } from "../controls/choices";
import type { HeaderView } from "../generated/protocol";
import { RowTable } from "../rows/RowTable";
import { Builder } from "../subspace/Builder";
import { FUNCTIONS } from "./Settings";

export function Header({ view, file, send }: PanelProps<HeaderView>): JSX.Element {
  const { run, said } = useAttempt();
  const [drawer, setDrawer] = useState<"rows" | "code" | null>(null);
  const [browsing, setBrowsing] = useState(false);
  const [code, setCode] = useState("");
  const root = useRef<HTMLDivElement>(null);
  const act = (command: Command): Promise<unknown> => run(send(command));
  const toggle = (name: "rows" | "code"): void => setDrawer(drawer === name ? null : name);

  useEffect(() => {
    const bench = root.current?.closest<HTMLElement>(".rs-workbench");
    const travel = (event: KeyboardEvent): void => {
      const typing = (event.target as HTMLElement).matches("textarea, input:not([type=checkbox])");
      if (typing || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
      event.preventDefault();
      void send({ do: event.shiftKey ? "redo" : "undo" });
    };
    bench?.addEventListener("keydown", travel);
    return () => bench?.removeEventListener("keydown", travel);
  }, [send]);

  useEffect(() => {
    if (drawer === "code")
      void run(send({ do: "code" })).then((reply) => setCode(reply?.text ?? ""));
  }, [drawer, view]);

  function pick(position: number, add: boolean): void {
    void act({ do: "pick_row", position, add });
    setBrowsing(false);
    if (!add) setDrawer(null);
  }

  async function copyCode(): Promise<{ notice: string }> {
    await navigator.clipboard.writeText(code);
    return { notice: "Copied." };
  }

  const cohort = browsing ? null : view.cohort;
  return (
    <div class="rs-header rs-stack" ref={root}>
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
          <Segments
            label="Value function"
            value={view.function}
            options={FUNCTIONS}
            choose={(kind) => act({ do: "set_value_function", kind })}
          />
          <button
            type="button"
            class="rs-icon"
            aria-label="Undo"
            title="Undo"
            disabled={!view.can_undo}
            onClick={() => act({ do: "undo" })}
          >
            ↶
          </button>
          <button
            type="button"
            class="rs-icon"
            aria-label="Redo"
            title="Redo"
            disabled={!view.can_redo}
            onClick={() => act({ do: "redo" })}
          >
            ↷
          </button>
          <button type="button" aria-expanded={drawer === "code"} onClick={() => toggle("code")}>
            Code
          </button>
          <button
            type="button"
            title={file.path}
            disabled={!file.unsaved}
            onClick={() => act({ do: "save", path: file.path })}
          >
            {file.unsaved ? "Save" : "Saved"}
          </button>
        </div>
      </div>
      {said}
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
            <span class="rs-hint">
              {cohort
                ? "Every row that meets these conditions is explained."
                : "Hold Ctrl to pick several."}
            </span>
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
      {drawer === "code" && (
        <div class="rs-drawer rs-stack">
          <textarea
            class="rs-code"
            aria-label="Script"
            readOnly
            wrap="off"
            rows={Math.min(18, code.split("\n").length)}
            value={code}
          />
          <div class="rs-line">
            <button type="button" onClick={() => run(copyCode())}>
              Copy
            </button>
            <span class="rs-hint">
              Paste it into a cell to get the same result without the workbench.
            </span>
          </div>
        </div>
      )}
    </div>
  );
}
