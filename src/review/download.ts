export function downloadReport(reviewPath: string, page: string): void {
  const href = URL.createObjectURL(new Blob([page], { type: "text/html" }));
  const download = `${reviewPath.replace(/^.*[\\/]|\.rshap$/g, "")}.html`;
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
