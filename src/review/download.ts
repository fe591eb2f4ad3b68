/** Hands the browser a file that is named after the review. */
export function download(reviewPath: string, suffix: "html" | "rshap", text: string): void {
  const type = suffix === "html" ? "text/html" : "application/json";
  const href = URL.createObjectURL(new Blob([text], { type }));
  const name = `${reviewPath.replace(/^.*[\\/:]|\.rshap$/g, "")}.${suffix}`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
