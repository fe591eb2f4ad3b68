import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Remark } from "../commands";
import { useAttempt } from "../controls/attempt";
import type { DocumentView } from "../generated/protocol";
import { Discussion } from "../review/Discussion";
import { download } from "../review/download";
import { ask } from "./server";

export function Viewer({ path }: { path: string }): JSX.Element {
  const [shown, setShown] = useState<DocumentView | null>(null);
  const { run, said, failed } = useAttempt();
  const load = async (): Promise<void> =>
    setShown((await run(ask<DocumentView>("review", path))) ?? null);
  useEffect(() => void load(), [path]);
  async function remark(sent: Remark): Promise<boolean> {
    try {
      setShown(await ask<DocumentView>("review", path, sent));
    } catch (error) {
      // The likeliest cause is that the file has changed, so show it as it is now.
      setShown(await ask<DocumentView>("review", path));
      throw error;
    }
    return true;
  }
  return (
    <>
      {shown && <iframe title="Report" sandbox="" srcdoc={shown.report} />}
      <div class="rs-aside rs-stack">
        {said}
        {shown ? (
          <Discussion subject={path} view={shown.review} remark={remark} />
        ) : (
          !failed && <p class="rs-hint">Opening…</p>
        )}
        <div class="rs-line">
          <button type="button" onClick={load}>
            Reload
          </button>
          {shown && (
            <button type="button" onClick={() => download(path, "html", shown.report)}>
              Download the report
            </button>
          )}
        </div>
      </div>
    </>
  );
}
