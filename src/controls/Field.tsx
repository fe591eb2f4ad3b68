import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

interface Props {
  label: string;
  value: string;
  /** Resolves with `undefined` if the kernel refused the text. */
  commit: (text: string) => Promise<unknown>;
  placeholder?: string;
  class?: string;
  list?: string;
  onPaste?: (event: ClipboardEvent) => void;
}

// The kernel's reply comes before its next snapshot; the typed text bridges the wait.
const SETTLING_MS = 600;

/** Text that is sent on Enter or on leaving. Refused text stays, to be corrected. */
export function Field({ label, value, commit, ...rest }: Props): JSX.Element {
  const [draft, setDraft] = useState<string | null>(null);
  const [refused, setRefused] = useState(false);
  const typed = useRef<string | null>(null);
  const settle = (): void => {
    if (typed.current !== null) return;
    setDraft(null);
    setRefused(false);
  };
  useEffect(settle, [value]);
  async function finish(): Promise<void> {
    const text = typed.current;
    if (text === null) return;
    typed.current = null;
    const accepted = (await commit(text)) !== undefined;
    setRefused(!accepted);
    if (accepted)
      setTimeout(
        () => setDraft((now) => (now === text && typed.current === null ? null : now)),
        SETTLING_MS,
      );
  }
  return (
    <input
      {...rest}
      type="text"
      aria-label={label}
      aria-invalid={refused}
      spellcheck={false}
      autocomplete="off"
      value={draft ?? value}
      onInput={(event) => {
        typed.current = event.currentTarget.value;
        setDraft(typed.current);
      }}
      onBlur={finish}
      onKeyDown={(event) => {
        if (event.key === "Enter" && !event.isComposing) void finish();
        if (event.key === "Escape") {
          typed.current = null;
          settle();
        }
      }}
    />
  );
}
