import { useLayoutEffect, useState } from "preact/hooks";
import { uniqueId } from "../commands";

// A name belongs to one browser. It is kept there, and sent with each request.
const CHOSEN = "rshap-widget:author";
const BROWSER = "rshap-widget:browser";
// The plugin and each widget are bundles of their own, which share only the page.
const CHANGED = "rshap-widget:author-changed";

/** The Lab plugin passes on the name that the Jupyter server knows. */
export function offerAuthor(name: string): void {
  document.body.dataset.rshapAuthor = name;
  document.dispatchEvent(new Event(CHANGED));
}

export const storedAuthor = (): string =>
  localStorage.getItem(CHOSEN) ?? document.body.dataset.rshapAuthor ?? "";

function storeAuthor(name: string): void {
  localStorage.setItem(CHOSEN, name);
  document.dispatchEvent(new Event(CHANGED));
}

/** The name that was typed, or else the one that is offered, whenever that arrives. */
export function useAuthor(): [string, (name: string) => void] {
  const [author, setAuthor] = useState(storedAuthor);
  useLayoutEffect(() => {
    const follow = (): void => setAuthor(storedAuthor());
    follow();
    document.addEventListener(CHANGED, follow);
    return () => document.removeEventListener(CHANGED, follow);
  }, []);
  return [author, storeAuthor];
}

/** Tells this browser from other people's, across reloads of the page. */
export function browserId(): string {
  const id = localStorage.getItem(BROWSER) ?? uniqueId();
  localStorage.setItem(BROWSER, id);
  return id;
}
