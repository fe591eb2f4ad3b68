import type { JSX } from "preact";
import { when } from "../controls/format";
import type { LoggedEditView } from "../generated/protocol";

export function EditLog({ edits }: { edits: LoggedEditView[] }): JSX.Element | null {
  if (edits.length === 0) return null;
  return (
    <details>
      <summary>The latest edits</summary>
      <ul class="rs-list rs-stack">
        {edits.map(({ author, at, words }, i) => (
          <li key={i}>
            <strong>{author}</strong> <small>{when(at)}</small>
            <br />
            {words}
          </li>
        ))}
      </ul>
    </details>
  );
}
