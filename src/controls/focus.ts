// Keys go to whatever has the focus. If that is the notebook, they insert cells and restart kernels.
import { pointerPressed } from "./leaving";

const FOCUSABLE = "button:enabled, input, select, textarea, summary, a[href], [tabindex], label";

const isUsable = (element: HTMLElement): boolean =>
  element.isConnected && !element.matches(":disabled") && !element.closest("[hidden]");

function ancestry(element: HTMLElement, panel: HTMLElement): HTMLElement[] {
  if (element === panel || !element.parentElement) return [element];
  return [element, ...ancestry(element.parentElement, panel)];
}

/** Keeps the focus, and so the keys, inside `panel` until the user moves it out. */
export function guardFocus(panel: HTMLElement): () => void {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  /** The focused element, then its ancestors. */
  let trail: HTMLElement[] = [];
  panel.tabIndex = -1;
  panel.dataset.lmSuppressShortcuts = "true";

  // Where a control goes away, Tab goes on from the part of the panel that held it.
  // A control that only moves within its list loses the focus too, and gets it back.
  function recover(records: MutationRecord[]): void {
    const [focused] = trail;
    if (!focused) return;
    const removed = records.flatMap((record) => [...record.removedNodes]);
    if (isUsable(focused) && !removed.some((node) => node.contains(focused))) return;
    const active = document.activeElement;
    const holder = trail.find(isUsable);
    if (!holder || (active !== document.body && active !== focused)) return;
    if (!holder.matches(FOCUSABLE)) holder.tabIndex = -1;
    holder.focus({ preventScroll: true });
  }
  const changes = new MutationObserver(recover);
  changes.observe(panel, {
    subtree: true,
    childList: true,
    attributeFilter: ["disabled", "hidden"],
  });

  const onFocus = ({ target }: Event): void => {
    trail = panel.contains(target as Node) ? ancestry(target as HTMLElement, panel) : [];
  };
  document.addEventListener("focusin", onFocus, options);

  // Drags, charts and, in Safari, buttons do not take the focus by themselves.
  const onPress = ({ target }: Event): void => {
    if (!panel.contains(target as Node)) {
      trail = [];
      return;
    }
    pointerPressed();
    const pressed = (target as Element).closest<HTMLElement>(FOCUSABLE);
    if (pressed?.matches("[tabindex]:not(button)")) pressed.focus({ preventScroll: true });
  };
  const onRelease = ({ target }: Event): void => {
    if (panel.contains(document.activeElement)) return;
    (target as Element).closest<HTMLElement>(FOCUSABLE)?.focus({ preventScroll: true });
  };
  panel.addEventListener("pointerup", onRelease, options);
  document.addEventListener("pointerdown", onPress, options);

  // The second half of a double click would land on whatever has taken the first one's place.
  const onClick = (event: MouseEvent): void => {
    const button = (event.target as Element).closest("button");
    if (event.detail > 1 && button && !button.hasAttribute("data-repeats")) event.stopPropagation();
  };
  panel.addEventListener("click", onClick, options);

  // On any key that reaches it, the notebook takes the focus for its active cell.
  panel.addEventListener("keydown", (event) => event.stopPropagation(), {
    signal: listening.signal,
  });

  return () => {
    listening.abort();
    changes.disconnect();
  };
}
