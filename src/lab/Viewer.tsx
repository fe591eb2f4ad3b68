import type { JSX } from "preact";
import type { Remark } from "../commands";
import { Problem } from "../controls/attempt";
import { Select } from "../controls/choices";
import type { DocumentView } from "../generated/protocol";
import { Discussion } from "../review/Discussion";
import { download } from "../review/download";
import type { OpenReview } from "./OpenReview";
import { Report } from "./Report";

const CURRENT = "current";
const STALE = "What is shown is from an earlier reading, and may be out of date.";

interface Props {
  review: OpenReview;
  shown: DocumentView;
}

function Versions({ review, shown }: Props): JSX.Element | null {
  const { version, history } = shown.review;
  if (history.length === 0) return null;
  const earlier = history.map(({ number, signers }): [string, string] => [
    String(number),
    `Version ${number}, ${signers.length > 0 ? `signed by ${signers.join(", ")}` : "altered since signing"}`,
  ]);
  return (
    <Select
      label="Version of the report"
      value={String(review.version ?? CURRENT)}
      options={[[CURRENT, `Version ${version}, as it stands`], ...earlier]}
      choose={(choice) => review.showVersion(choice === CURRENT ? null : Number(choice))}
    />
  );
}

async function downloadReport(review: OpenReview): Promise<void> {
  await review.reload();
  const { shown, problem } = review;
  if (!shown || problem) return;
  const suffix = shown.earlier === null ? "" : `-version-${shown.earlier}`;
  download(review.path.replace(/\.rshap$/, "") + suffix, "html", shown.report);
}

function Bar({ review }: { review: OpenReview }): JSX.Element {
  const { shown, problem } = review;
  return (
    <div class="rs-viewer-bar rs-stack">
      <div class="rs-line rs-wrap">
        {shown && <Versions review={review} shown={shown} />}
        <span class="rs-grow rs-hint">{!shown && !problem && "Opening…"}</span>
        <button type="button" onClick={() => review.reload()}>
          Reload
        </button>
        <button
          type="button"
          disabled={!shown || problem !== ""}
          onClick={() => downloadReport(review)}
        >
          Download the report
        </button>
      </div>
      <Problem text={problem && shown ? `${problem}\n${STALE}` : problem} />
      {review.revised && !problem && (
        <p class="rs-notice" role="status">
          The choices or results in the file have changed since you opened it.
        </p>
      )}
      {shown?.earlier && (
        <p class="rs-notice" role="status">
          This is the report of version {shown.earlier}. The discussion is about version{" "}
          {shown.review.version}.
        </p>
      )}
    </div>
  );
}

function Body({ review, shown }: Props): JSX.Element {
  async function remark(sent: Remark): Promise<boolean> {
    if (sent.do === "sign" && shown.earlier !== null)
      throw new Error(
        `The report shows version ${shown.earlier}. Choose version ${shown.review.version} above, then sign.`,
      );
    await review.remark(sent);
    return true;
  }
  return (
    <div class={review.problem ? "rs-viewer-body rs-viewer-stale" : "rs-viewer-body"}>
      <Report page={shown.report} />
      <div class="rs-aside rs-stack">
        <Discussion subject={review.path} view={shown.review} remark={remark} />
      </div>
    </div>
  );
}

export function Viewer({ review }: { review: OpenReview }): JSX.Element {
  return (
    <>
      <Bar review={review} />
      {review.shown && <Body review={review} shown={review.shown} />}
    </>
  );
}
