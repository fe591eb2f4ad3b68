// What a workbench asks of the notebook cell that shows it. The Lab plugin provides it.
export interface KeptEdits {
  at: string;
  about: string;
  edits: string;
}

export interface Cell {
  /** By the key of the workbench that made them. */
  kept(): Record<string, KeptEdits>;
  keep(key: string, edits: KeptEdits | null): void;
  showStill(key: string, bundle: Record<string, string>): void;
  /** Whether other browsers write to this very copy of the notebook. */
  isShared: boolean;
  save(): void;
  /** Calls `listener` on each save, or on each change of what is kept, until `signal` aborts. */
  on(event: "save" | "kept", listener: () => void, signal: AbortSignal): void;
}

type Finder = (node: HTMLElement) => Cell | null;

// The widget and the plugin are bundled apart, and share only the page.
const page = globalThis as { rshapCellOf?: Finder };

export function provideCells(finder: Finder): void {
  page.rshapCellOf = finder;
}

export const cellOf: Finder = (node) => page.rshapCellOf?.(node) ?? null;
