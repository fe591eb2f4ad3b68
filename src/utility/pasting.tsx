import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type DecisionEdit, Refusal, type Send } from "../commands";
import { type Attempt, useAttempt } from "../controls/attempt";
import type { PasteProbabilities, PasteUtilities, Reading } from "../generated/protocol";

type Paste = PasteUtilities | PasteProbabilities;
type Cell = Omit<PasteUtilities, "text"> | Omit<PasteProbabilities, "text">;

interface Question {
  text: string;
  readings: Reading[];
  paste: Paste;
  /** The cell that was pasted into, which gets the focus back. */
  origin: HTMLElement;
}

function Preview({ rows }: { rows: Reading["gives"] }): JSX.Element {
  const columns = Math.max(...rows.map((row) => row.length));
  return (
    <span class="rs-preview" style={{ gridTemplateColumns: `repeat(${columns}, auto)` }}>
      {rows.map((row, i) =>
        row.map((cell, j) => (
          <span key={`${i} ${j}`} data-name={j === 0} data-header={i === 0}>
            {cell}
          </span>
        )),
      )}
    </span>
  );
}

function Readings(props: {
  question: Question;
  /** Called with no reading to cancel. */
  answer: (reading?: Reading) => void;
}): JSX.Element {
  const { question, answer } = props;
  const box = useRef<HTMLFieldSetElement>(null);
  // The box takes the focus, and no button, so that a stray Enter chooses nothing.
  useLayoutEffect(() => box.current?.focus(), [question]);
  return (
    <fieldset
      ref={box}
      class="rs-readings"
      tabIndex={-1}
      aria-label={question.text}
      onKeyDown={(event) => {
        if (event.key !== "Escape") return;
        event.stopPropagation();
        answer();
      }}
    >
      <p>{question.text}</p>
      <div class="rs-choices">
        {question.readings.map((reading) => (
          <button
            type="button"
            key={reading.label}
            class="rs-reading"
            onClick={() => answer(reading)}
          >
            <strong>{reading.label}</strong>
            <Preview rows={reading.gives} />
          </button>
        ))}
      </div>
      <div class="rs-line">
        <span class="rs-hint rs-grow">Nothing changes until you choose.</span>
        <button type="button" onClick={() => answer()}>
          Cancel the paste
        </button>
      </div>
    </fieldset>
  );
}

interface Pasting extends Pick<Attempt, "run" | "said"> {
  /** A cell's handler. Text that `takes` turns down is left for the cell to take as typed. */
  onPaste: (cell: Cell, takes?: (text: string) => boolean) => (event: ClipboardEvent) => void;
}

/** Sends pastes, and asks which reading is meant. A question goes if `shown` changes under it. */
export function usePasting(edit: Send<DecisionEdit>, shown: unknown): Pasting {
  const { run, said } = useAttempt();
  const [question, setQuestion] = useState<Question | null>(null);
  useLayoutEffect(() => setQuestion(null), [JSON.stringify(shown)]);

  function send(paste: Paste, origin: HTMLElement): void {
    setQuestion(null);
    const ask = (error: unknown): void => {
      if (!(error instanceof Refusal) || error.reply.readings.length === 0) throw error;
      setQuestion({ text: error.message, readings: error.reply.readings, paste, origin });
    };
    void run(edit(paste).catch(ask));
  }

  function answer({ paste, origin }: Question, reading?: Reading): void {
    origin.focus();
    if (reading) send({ ...paste, chosen: reading.chosen }, origin);
    else setQuestion(null);
  }

  return {
    run,
    said: (
      <>
        {question && (
          <Readings question={question} answer={(reading) => answer(question, reading)} />
        )}
        {said}
      </>
    ),
    onPaste:
      (cell, takes = (text) => text.trim() !== "") =>
      (event) => {
        const text = event.clipboardData?.getData("text/plain") ?? "";
        event.stopPropagation();
        if (!takes(text)) return;
        event.preventDefault();
        send({ ...cell, text }, event.target as HTMLElement);
      },
  };
}
