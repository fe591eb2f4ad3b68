import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useVersion } from "./version";

export interface Attempt {
  /** Runs a request. Resolves with `undefined` if it was refused. */
  run: <Result>(request: Promise<Result>) => Promise<Result | undefined>;
  pending: boolean;
  failed: boolean;
  /** The last refusal or notice, to be placed beside its cause. It goes when its cause does. */
  said: JSX.Element | null;
}

interface Said {
  error: string;
  notice: string;
  /** The version of the workbench that it is about. */
  version: number;
}

const withdrawals = new EventTarget();

/** Says that some refused input has been taken back. */
export function withdraw(): void {
  withdrawals.dispatchEvent(new Event("withdrawn"));
}

function Remark({ said, forget }: { said: Said; forget: () => void }): JSX.Element {
  const version = useVersion();
  const paragraph = useRef<HTMLParagraphElement>(null);
  const expire = (): void => {
    const refusedField = paragraph.current?.parentElement?.querySelector("[aria-invalid=true]");
    if (!said.error || !refusedField) forget();
  };
  useEffect(() => {
    if (version > said.version) expire();
  }, [version, said]);
  useEffect(() => {
    if (!said.error) return;
    withdrawals.addEventListener("withdrawn", expire);
    return () => withdrawals.removeEventListener("withdrawn", expire);
  }, [said]);
  return (
    <p
      ref={paragraph}
      class={said.error ? "rs-error" : "rs-notice"}
      role={said.error ? "alert" : "status"}
    >
      {said.error || said.notice}
    </p>
  );
}

export function useAttempt(): Attempt {
  const [pending, setPending] = useState(false);
  const [said, setSaid] = useState<Said | null>(null);
  const latest = useRef(0);
  const version = useRef(0);
  version.current = useVersion();
  async function run<Result>(request: Promise<Result>): Promise<Result | undefined> {
    const turn = ++latest.current;
    const finish = (told: Said): void => {
      if (turn !== latest.current) return;
      setPending(false);
      setSaid(told.error || told.notice ? told : null);
    };
    setPending(true);
    try {
      const result = await request;
      const { notice = "", revision = version.current } = (result ?? {}) as {
        notice?: string;
        revision?: number;
      };
      finish({ error: "", notice, version: revision });
      return result;
    } catch (error) {
      const revision = (error as { reply?: { revision: number } }).reply?.revision ?? 0;
      const { message } = error as Error;
      finish({ error: message, notice: "", version: Math.max(revision, version.current) });
      return undefined;
    }
  }
  return {
    run,
    pending,
    failed: Boolean(said?.error),
    said: said && <Remark said={said} forget={() => setSaid(null)} />,
  };
}

export function Problem({ text }: { text: string }): JSX.Element | null {
  return text ? (
    <p class="rs-error" role="alert">
      {text}
    </p>
  ) : null;
}
