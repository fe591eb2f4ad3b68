import type { Contents } from "@jupyterlab/services";
import type { Remark } from "../commands";
import type { DocumentView } from "../generated/protocol";
import { driveOf, readText } from "./drives";

/** What is known of an open file. It is only ever shown: every change starts from the file. */
export class OpenReview {
  shown: DocumentView | null = null;
  /** Why the file could not be read the last time. Until it can, `shown` is stale. */
  problem = "";
  /** Whether the choices or results have changed under the reader's eyes. */
  revised = false;
  /** The earlier version whose report is asked for. */
  version: number | null = null;
  readonly listeners = new Set<() => void>();
  private last: Promise<unknown> = Promise.resolve();
  private waiting: Promise<void> | null = null;

  constructor(
    private readonly contents: Contents.IManager,
    private readonly file: { readonly path: string },
  ) {}

  get path(): string {
    return this.file.path;
  }

  /** Reads the file again. Calls that wait for their turn are answered by one reading. */
  reload(): Promise<void> {
    this.waiting ??= this.inTurn(() => {
      this.waiting = null;
      return this.read();
    });
    return this.waiting;
  }

  showVersion(version: number | null): void {
    this.version = version;
    this.tell();
    void this.reload();
  }

  remark(remark: Remark): Promise<void> {
    return this.inTurn(async () => {
      this.revised = false;
      try {
        await driveOf(this.contents, this.path).remark(this.path, remark);
      } finally {
        // The likeliest cause of a refusal is that the file has changed.
        await this.read();
      }
    });
  }

  /** The file as it now stands, with any remark that is on its way. */
  text(): Promise<string> {
    return this.inTurn(() => readText(this.contents, this.path));
  }

  /** One thing at a time, so that a slow answer cannot replace a newer one. */
  private inTurn<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(task);
    this.last = result.catch(() => {});
    return result;
  }

  private async read(): Promise<void> {
    const { path, shown, version } = this;
    const known = shown?.earlier === version ? shown : null;
    try {
      const view = await driveOf(this.contents, path).view(path, version, known);
      if (shown && shown.review.digest !== view.review.digest) this.revised = true;
      if (this.version === version) this.version = view.earlier;
      this.shown = view;
      this.problem = "";
    } catch (error) {
      this.problem = (error as Error | undefined)?.message || `Cannot read ${path}.`;
    }
    this.tell();
  }

  private tell(): void {
    for (const listener of this.listeners) listener();
  }
}
