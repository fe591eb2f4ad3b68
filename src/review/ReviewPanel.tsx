import type { JSX } from "preact";
import type { Remark, Send } from "../commands";
import { Problem, useAttempt } from "../controls/attempt";
import { Field } from "../controls/Field";
import type { FileView } from "../generated/protocol";
import { Discussion } from "./Discussion";
import { download } from "./download";
import { type Names, useSaving } from "./saving";

interface Props {
  file: FileView;
  send: Send;
  names: Names;
}

function Heading({ file, send }: Props): JSX.Element {
  const { run, said } = useAttempt();
  return (
    <div class="rs-stack">
      <div class="rs-form">
        <span>Title</span>
        <Field
          label="Title"
          placeholder="What the report is headed with"
          value={file.title}
          commit={(title) => run(send({ do: "describe", title }))}
        />
        <span>Purpose</span>
        <Field
          label="Purpose"
          placeholder="Why this review is made"
          value={file.purpose}
          commit={(purpose) => run(send({ do: "describe", purpose }))}
        />
      </div>
      {said}
    </div>
  );
}

function FileActions({ file, send, names }: Props): JSX.Element {
  const { run, said, pending } = useAttempt();
  const saving = useSaving(file, send, names);
  const fetch = async (what: "report" | "file"): Promise<void> =>
    download(saving.name, what === "report" ? "html" : "rshap", (await send({ do: what })).text);
  const verify = async (): Promise<{ notice: string }> => ({
    notice: (await send({ do: "verify" })).text,
  });
  return (
    <div class="rs-stack">
      <h3>File</h3>
      <div class="rs-line">
        <input
          type="text"
          class="rs-grow"
          aria-label="File name"
          value={saving.name}
          onInput={(event) => names.type(file.case, event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && saving.save()}
        />
        <button type="button" disabled={saving.pending} onClick={saving.save}>
          Save as
        </button>
      </div>
      {saving.said}
      <Problem text={file.trouble} />
      <div class="rs-line rs-wrap">
        <button
          type="button"
          disabled={pending}
          title="Compute the saved file again, and say what differs"
          onClick={() => run(verify())}
        >
          Verify
        </button>
        <button
          type="button"
          disabled={pending}
          title="Download a printable page"
          onClick={() => run(fetch("report"))}
        >
          Report
        </button>
        <button
          type="button"
          disabled={pending}
          title="Download the review to this computer"
          onClick={() => run(fetch("file"))}
        >
          Download
        </button>
      </div>
      {said}
    </div>
  );
}

export function ReviewPanel(props: Props): JSX.Element {
  const { file, send } = props;
  const remark = (sent: Remark): Promise<unknown> =>
    send(sent.do === "comment" ? { ...sent, case: file.case } : sent);
  const hasRemarks = file.review && file.review.comments.length + file.review.signatures.length > 0;
  return (
    <div class="rs-stack">
      <Heading key={file.case} {...props} />
      <Problem text={file.problem} />
      {file.review ? (
        <Discussion
          key={`on ${file.case}`}
          subject={file.case}
          view={file.review}
          remark={remark}
        />
      ) : (
        <p class="rs-hint">There is nothing to review until the first result is in.</p>
      )}
      {hasRemarks && file.unsaved && <p class="rs-notice">This is not saved in a file yet.</p>}
      <FileActions {...props} />
    </div>
  );
}
