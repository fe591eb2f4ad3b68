import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Link, type Seat, useTrait } from "../bridge";
import type { Cell } from "../cell";
import { useAttempt } from "../controls/attempt";
import { when } from "../controls/format";

interface Props {
  link: Link;
  seat: Seat;
  cell: Cell;
  /** This workbench's key. */
  own: string;
}

/** Writes the edits and the picture into the cell, and saves the notebook on Ctrl+S. */
function useKeeping({ link, seat, cell, own }: Props): void {
  const kept = useTrait(seat, "kept");
  const still = useTrait(seat, "still");
  const savedTooSoon = useRef(false);
  useEffect(() => {
    if (!kept) return;
    const { edits, about } = kept;
    cell.keep(own, edits === null ? null : { at: new Date().toISOString(), about, edits });
  }, [kept]);
  useEffect(() => {
    if (!still) return;
    if (still.is_active || !cell.isShared) cell.showStill(own, still.bundle);
    if (savedTooSoon.current && still.revision >= seat.get("revision")) cell.save();
  }, [still]);
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    // The picture takes a moment. A save that came first is made again, so that it has it.
    const noteSave = (): void => {
      savedTooSoon.current = (seat.get("still")?.revision ?? -1) < seat.get("revision");
    };
    const saveOnKey = (event: KeyboardEvent): void => {
      if (!(event.ctrlKey || event.metaKey) || event.key !== "s") return;
      event.preventDefault();
      cell.save();
    };
    cell.on("save", noteSave, signal);
    link.node.addEventListener("keydown", saveOnKey, { signal });
    return () => listening.abort();
  }, [cell, seat]);
}

/** Offers the edits of the cell's earlier runs, until they are taken or dismissed. */
export function KeptWork(props: Props): JSX.Element {
  const { link, cell, own } = props;
  const { run, said, pending } = useAttempt();
  const [kept, setKept] = useState(cell.kept);
  useKeeping(props);
  useEffect(() => {
    const listening = new AbortController();
    cell.on("kept", () => setKept(cell.kept()), listening.signal);
    return () => listening.abort();
  }, [cell]);
  async function restore(key: string, edits: string): Promise<void> {
    if (await run(link.send({ do: "restore", kept: edits }))) cell.keep(key, null);
  }
  const offers = Object.entries(kept)
    .filter(([key]) => key !== own)
    .sort(([, a], [, b]) => String(b.at).localeCompare(a.at));
  return (
    <div class="rs-kept">
      {offers.map(([key, { at, about, edits }]) => (
        <div key={key} class="rs-notice rs-line rs-wrap">
          <span class="rs-grow">
            This cell has your edits from {when(at)}. <span class="rs-hint">{about}</span>
          </span>
          <button
            type="button"
            class="rs-primary"
            disabled={pending}
            onClick={() => restore(key, edits)}
          >
            Bring them back
          </button>
          <button type="button" onClick={() => cell.keep(key, null)}>
            Dismiss
          </button>
        </div>
      ))}
      {said}
    </div>
  );
}
