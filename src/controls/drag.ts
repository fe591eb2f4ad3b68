// Pointer events, since JupyterLab takes over the browser's own drag and drop.
const SLACK_PX = 5;

const targetAt = (event: PointerEvent): HTMLElement | null =>
  document.elementFromPoint(event.clientX, event.clientY)?.closest("[data-drop]") ?? null;

/** Starts a drag. `drop` gets the `data-drop` of the element that it ends on. */
export function drag(start: PointerEvent, text: string, drop: (target: string) => void): void {
  const panel = (start.currentTarget as HTMLElement).closest(".rs-panel");
  if (start.button !== 0 || !panel) return;
  const ghost = Object.assign(document.createElement("div"), {
    className: "rs-ghost",
    textContent: text,
  });
  const listening = new AbortController();
  let over: HTMLElement | null = null;
  const hover = (target: HTMLElement | null): void => {
    over?.removeAttribute("data-over");
    over = target && panel.contains(target) ? target : null;
    over?.setAttribute("data-over", "");
  };
  const move = (event: PointerEvent): void => {
    if (Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > SLACK_PX)
      document.body.append(ghost);
    ghost.style.translate = `${event.clientX + 10}px ${event.clientY + 8}px`;
    if (ghost.isConnected) hover(targetAt(event));
  };
  const end = (event: Event): void => {
    const target = over?.dataset.drop;
    listening.abort();
    ghost.remove();
    hover(null);
    if (target !== undefined && event.type === "pointerup") drop(target);
  };
  const { signal } = listening;
  window.addEventListener("pointermove", move, { signal });
  window.addEventListener("pointerup", end, { signal });
  window.addEventListener("pointercancel", end, { signal });
  window.addEventListener("keydown", (event) => event.key === "Escape" && end(event), {
    capture: true,
    signal,
  });
}
