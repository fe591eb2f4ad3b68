import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Send } from "../commands";
import { Problem, useAttempt } from "../controls/attempt";
import type { FileView } from "../generated/protocol";
import { Discussion } from "./Discussion";
import { downloadReport } from "./download";

export function ReviewPanel({ file, send }: { file: FileView; send: Send }): JSX.Element {
  const { run, said, pending } = useAttempt();
  const [typed, setTyped] = useState<string | null>(null);
  const path = typed ?? file.path;
  const report = async (): Promise<void> =>
    downloadReport(path, (await send({ do: "report" })).text);
  const verify = async (): Promise<{ notice: string }> => ({
    notice: (await send({ do: "verify" })).text,
  });
  return (
    <div class="rs-stack">
      <Problem text={file.problem} />
      {file.review ? (
        <Discussion view={file.review} remark={send} />
      ) : (
        <p class="rs-hint">There is nothing to review until the first result is in.</p>
      )}
      <h3>File</h3>
      <div class="rs-line rs-wrap">
        <input
          type="text"
          class="rs-grow"
          aria-label="File name"
          value={path}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <button type="button" disabled={pending} onClick={() => run(send({ do: "save", path }))}>
          Save as
        </button>
        <button
          type="button"
          disabled={pending}
          title="Compute the saved review again, and say what differs"
          onClick={() => run(verify())}
        >
          Verify
        </button>
        <button
          type="button"
          disabled={pending}
          title="Download a printable page"
          onClick={() => run(report())}
        >
          Report
        </button>
      </div>
      {said}
    </div>
  );
}
