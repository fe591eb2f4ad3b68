import { uniqueId } from "../commands";

// A name belongs to one browser. It is kept there, and sent with each request.
const CHOSEN = "rshap-widget:author";
const BROWSER = "rshap-widget:browser";

/** The Lab plugin passes on the name that the Jupyter server knows. */
export function offerAuthor(name: string): void {
  document.body.dataset.rshapAuthor = name;
}

export const storedAuthor = (): string =>
  localStorage.getItem(CHOSEN) ?? document.body.dataset.rshapAuthor ?? "";

export const storeAuthor = (name: string): void => localStorage.setItem(CHOSEN, name);

/** Tells this browser from other people's, across reloads of the page. */
export function browserId(): string {
  const id = localStorage.getItem(BROWSER) ?? uniqueId();
  localStorage.setItem(BROWSER, id);
  return id;
}
