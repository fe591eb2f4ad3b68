import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Refusal, type Send } from "../commands";
import { useAttempt } from "../controls/attempt";
import type { FileView, Reply, Taken } from "../generated/protocol";

/** The file names that this person has typed and not yet saved under, by case. */
export interface Names {
  typed: Record<string, string>;
  type: (key: string, name: string | null) => void;
}

export function useNames(): Names {
  const [typed, setTyped] = useState<Record<string, string>>({});
  const type = (key: string, name: string | null): void =>
    setTyped(({ [key]: _, ...others }) => (name === null ? others : { ...others, [key]: name }));
  return { typed, type };
}

interface Saving {
  name: string;
  isSaved: boolean;
  pending: boolean;
  save: () => Promise<unknown>;
  /** The notice, or the refusal with its ways out. */
  said: JSX.Element | null;
}

export function useSaving(file: FileView | null, send: Send, names: Names): Saving {
  const { run, said, pending, failed } = useAttempt();
  const [taken, setTaken] = useState<Taken | null>(null);
  const key = file?.case ?? "";
  const name = names.typed[key] ?? file?.path ?? "";
  async function finish(request: Promise<Reply>): Promise<Reply> {
    try {
      const reply = await request;
      names.type(key, null);
      return reply;
    } catch (error) {
      setTaken(error instanceof Refusal ? error.reply.taken : null);
      throw error;
    }
  }
  const saveAs = (path: string): Promise<unknown> =>
    run(finish(send({ do: "save", path, case: key })));
  const ways = failed && taken && (
    <div class="rs-line rs-wrap">
      {taken.can_open && (
        <button type="button" onClick={() => run(finish(send({ do: "open", path: taken.path })))}>
          Open {taken.path}
        </button>
      )}
      <button type="button" onClick={() => saveAs(taken.free)}>
        Save as {taken.free}
      </button>
    </div>
  );
  return {
    name,
    isSaved: file !== null && !file.unsaved && name === file.path,
    pending,
    save: () => saveAs(name),
    said: said && (
      <>
        {said}
        {ways}
      </>
    ),
  };
}
