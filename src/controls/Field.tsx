import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { withdraw } from "./attempt";
import { whenLeft } from "./leaving";

interface Props {
  label: string;
  value: string;
  /** Resolves with `undefined` if the kernel refused the text. */
  commit: (text: string) => Promise<unknown>;
  placeholder?: string;
  class?: string;
  list?: string;
  autoFocus?: boolean;
  /** Called on Escape. */
  cancel?: () => void;
  /** If it prevents the default, what was being typed is dropped. */
  onPaste?: (event: ClipboardEvent) => void;
}

// The kernel's reply comes before its next snapshot; the typed text bridges the wait.
const SETTLING_MS = 600;

/** Text that is sent on Enter or on leaving. Refused text stays, to be corrected. */
export function Field(props: Props): JSX.Element {
  const { label, value, commit, autoFocus, cancel, onPaste, ...rest } = props;
  const [draft, setDraft] = useState<string | null>(null);
  const [refused, setRefused] = useState(false);
  const input = useRef<HTMLInputElement>(null);
  const typed = useRef<string | null>(null);
  const settle = (): void => {
    if (typed.current !== null) return;
    setDraft(null);
    setRefused(false);
  };
  const drop = (): void => {
    typed.current = null;
    settle();
  };
  useLayoutEffect(settle, [value]);
  useLayoutEffect(() => {
    if (autoFocus) input.current?.focus();
  }, []);
  useEffect(() => (refused ? withdraw : undefined), [refused]);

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

  // A field also loses the focus to another window, and by being removed. Neither is "done".
  function leave({ relatedTarget, currentTarget }: JSX.TargetedFocusEvent<HTMLInputElement>): void {
    if (document.activeElement === currentTarget) return;
    if (relatedTarget) whenLeft(finish);
    else queueMicrotask(() => currentTarget.isConnected && whenLeft(finish));
  }

  function press(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (event.key === "Enter") void finish();
    if (event.key !== "Escape") return;
    if (draft !== null || cancel) event.stopPropagation();
    drop();
    cancel?.();
  }

  return (
    <input
      {...rest}
      ref={input}
      type="text"
      aria-label={label}
      aria-invalid={refused}
      data-sent={typed.current === null && !refused}
      spellcheck={false}
      autocomplete="off"
      value={draft ?? value}
      onInput={(event) => {
        typed.current = event.currentTarget.value;
        setDraft(typed.current);
      }}
      onPaste={(event) => {
        onPaste?.(event);
        if (event.defaultPrevented) drop();
      }}
      onBlur={leave}
      onKeyDown={press}
    />
  );
}
