// A name belongs to one browser, so it is kept there and never in the shared widget state.
const CHOSEN = "rshap-widget:author";

/** The Lab plugin passes on the name that the Jupyter server knows. */
export function offerAuthor(name: string): void {
  document.body.dataset.rshapAuthor = name;
}

export const storedAuthor = (): string =>
  localStorage.getItem(CHOSEN) ?? document.body.dataset.rshapAuthor ?? "";

export const storeAuthor = (name: string): void => localStorage.setItem(CHOSEN, name);
