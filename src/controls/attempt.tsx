import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

export interface Attempt {
  /** Runs a request. Resolves with `undefined` if it was refused. */
  run: <Result>(request: Promise<Result>) => Promise<Result | undefined>;
  pending: boolean;
  failed: boolean;
  /** The last refusal or notice, to be placed beside its cause. */
  said: JSX.Element | null;
}

export function useAttempt(): Attempt {
  const [state, setState] = useState({ pending: false, error: "", notice: "" });
  const latest = useRef(0);
  async function run<Result>(request: Promise<Result>): Promise<Result | undefined> {
    const turn = ++latest.current;
    const finish = (error: string, notice = ""): void => {
      if (turn === latest.current) setState({ pending: false, error, notice });
    };
    setState((old) => ({ ...old, pending: true }));
    try {
      const result = await request;
      finish("", (result as { notice?: string } | undefined)?.notice);
      return result;
    } catch (error) {
      finish((error as Error).message);
      return undefined;
    }
  }
  const notice = state.notice ? (
    <p class="rs-notice" role="status">
      {state.notice}
    </p>
  ) : null;
  const said = state.error ? <Problem text={state.error} /> : notice;
  return { run, pending: state.pending, failed: state.error !== "", said };
}

export function Problem({ text }: { text: string }): JSX.Element | null {
  return text ? (
    <p class="rs-error" role="alert">
      {text}
    </p>
  ) : null;
}
