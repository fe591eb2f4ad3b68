import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Send } from "../commands";
import { useAttempt } from "../controls/attempt";
import { fromBase64 } from "../controls/base64";
import { offerFile } from "../controls/download";
import { whole } from "../controls/format";
import { useVersion } from "../controls/version";
import type { LetterView, Reply } from "../generated/protocol";

interface StepperProps {
  letter: LetterView;
  go: (row: number) => void;
}

function Stepper({ letter, go }: StepperProps): JSX.Element {
  const { row, n_rows: count, label } = letter;
  return (
    <div class="rs-line">
      <button
        type="button"
        class="rs-icon"
        aria-label="Previous letter"
        data-repeats
        onClick={() => go((row + count - 1) % count)}
      >
        ‹
      </button>
      <button
        type="button"
        class="rs-icon"
        aria-label="Next letter"
        data-repeats
        onClick={() => go((row + 1) % count)}
      >
        ›
      </button>
      <span role="status">
        Row {label} ({whole(row + 1)} of {whole(count)})
      </span>
    </div>
  );
}

function Preview({ letter }: { letter: LetterView }): JSX.Element {
  if (letter.why_none) {
    return (
      <p class={letter.is_refused ? "rs-error" : "rs-notice rs-met"} role="status">
        {letter.why_none}
      </p>
    );
  }
  return <iframe title={`Letter for row ${letter.label}`} sandbox="" srcdoc={letter.html} />;
}

function Flags({ letter }: { letter: LetterView }): JSX.Element {
  return (
    <section class="rs-stack" aria-label="Before you send it">
      <strong>Before you send it</strong>
      {letter.flags.length === 0 && <p>The record has no flag for this row.</p>}
      {letter.flags.map((flag) => (
        <p key={flag} class="rs-notice rs-flag">
          {flag}
        </p>
      ))}
      {letter.remarks.map((remark) => (
        <p key={remark} class="rs-hint">
          {remark}
        </p>
      ))}
    </section>
  );
}

export function LetterDrawer({ send }: { send: Send }): JSX.Element {
  const fetching = useAttempt();
  const saving = useAttempt();
  const version = useVersion();
  const [row, setRow] = useState(0);
  const [shown, setShown] = useState<{ asked: string; letter: LetterView | null } | null>(null);
  const wanted = `${version} ${row}`;
  const isCurrent = shown?.asked === wanted;

  // One request at a time, so that a drag does not queue a letter for each of its steps.
  useEffect(() => {
    if (isCurrent || fetching.pending) return;
    const request = send({ do: "letter", row }).then(
      (reply) => setShown({ asked: wanted, letter: reply.letter }),
      (error) => {
        setShown({ asked: wanted, letter: null });
        throw error;
      },
    );
    void fetching.run(request);
  }, [wanted, isCurrent, fetching.pending]);

  // Asked for afresh, since an edit may be on its way: leaving a field for this button sends one.
  async function download(suffix: "txt" | "html"): Promise<void> {
    const { letter } = await send({ do: "letter", row });
    if (!letter?.text) throw new Error(letter?.why_none);
    const type = suffix === "html" ? "text/html" : "text/plain";
    const content = suffix === "html" ? letter.html : letter.text;
    offerFile(`${letter.file}.${suffix}`, new Blob([content], { type }));
  }

  async function downloadAll(): Promise<Reply> {
    const reply = await send({ do: "zip_letters" });
    offerFile("letters.zip", new Blob([fromBase64(reply.text)], { type: "application/zip" }));
    return reply;
  }

  const letter = shown?.letter;
  if (!letter) {
    return <div class="rs-drawer">{fetching.said ?? <p class="rs-hint">Writing…</p>}</div>;
  }
  const isCohort = letter.n_rows > 1;
  const save = (request: () => Promise<unknown>) => () => saving.pending || saving.run(request());
  return (
    <div class="rs-drawer rs-stack rs-letter">
      <div class="rs-line rs-wrap">
        {isCohort && <Stepper letter={letter} go={setRow} />}
        {letter.text && (
          <>
            <button type="button" onClick={save(() => download("txt"))}>
              Download text
            </button>
            <button type="button" onClick={save(() => download("html"))}>
              Download HTML
            </button>
          </>
        )}
        {isCohort && !letter.is_refused && (
          <button type="button" onClick={save(downloadAll)}>
            Download all, with the record
          </button>
        )}
        {saving.pending && <span class="rs-hint">Writing…</span>}
      </div>
      {saving.said}
      <div class={isCurrent ? "rs-sheet" : "rs-sheet rs-outdated"} aria-busy={!isCurrent}>
        <Preview letter={letter} />
        {letter.text && <Flags letter={letter} />}
      </div>
    </div>
  );
}
