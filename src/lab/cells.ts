import type { ICodeCellModel } from "@jupyterlab/cells";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import type { ISignal } from "@lumino/signaling";
import { type Cell, type KeptEdits, provideCells } from "../cell";

/** Names our part of a cell's metadata, and marks the output that holds a workbench's picture. */
const OURS = "rshap-widget";

function listen<Sender, Value>(
  source: ISignal<Sender, Value>,
  listener: (value: Value) => void,
  signal: AbortSignal,
): void {
  const slot = (_: Sender, value: Value): void => listener(value);
  source.connect(slot);
  signal.addEventListener("abort", () => source.disconnect(slot));
}

function asCell(panel: NotebookPanel, model: ICodeCellModel): Cell {
  const kept = (): Record<string, KeptEdits> => model.getMetadata(OURS) ?? {};
  return {
    kept,
    keep(key, edits) {
      const { [key]: old, ...others } = kept();
      if (old?.edits === edits?.edits) return;
      const all = edits ? { ...others, [key]: edits } : others;
      if (Object.keys(all).length > 0) model.setMetadata(OURS, all);
      else model.deleteMetadata(OURS);
    },
    showStill(key, data) {
      for (let i = 0; i < model.outputs.length; i++) {
        const output = model.outputs.get(i);
        if (output.metadata[OURS] === key && output.data["text/html"] !== data["text/html"])
          model.outputs.set(i, { output_type: "display_data", data, metadata: { [OURS]: key } });
      }
    },
    isShared: panel.context.model.collaborative ?? false,
    save: () => void panel.context.save(),
    on(event, listener, signal) {
      if (event === "kept") listen(model.metadataChanged, listener, signal);
      else listen(panel.context.saveState, (state) => state === "started" && listener(), signal);
    },
  };
}

export function addCells(notebooks: INotebookTracker): void {
  provideCells((node) => {
    let found: Cell | null = null;
    notebooks.forEach((panel) => {
      const cell = panel.content.widgets.find((each) => each.node.contains(node));
      if (cell) found = asCell(panel, cell.model as ICodeCellModel);
    });
    return found;
  });
}
