import { offerFile } from "../controls/download";

/** Hands the browser a file that is named after the review. */
export function download(reviewPath: string, suffix: "html" | "rshap", text: string): void {
  const type = suffix === "html" ? "text/html" : "application/json";
  const name = `${reviewPath.replace(/^.*[\\/:]|\.rshap$/g, "")}.${suffix}`;
  offerFile(name, new Blob([text], { type }));
}
