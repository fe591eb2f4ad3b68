import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Remark } from "../commands";
import { useAttempt } from "../controls/attempt";
import { plain, Select } from "../controls/choices";
import { when } from "../controls/format";
import type { ReviewView } from "../generated/protocol";
import { useAuthor } from "./author";
import { Signatures } from "./Signatures";

// Half-written comments outlast a look at another case, or a file that fails to load.
const drafts = new Map<string, string>();

export function Discussion({
  subject,
  view,
  remark,
}: {
  /** The case or the file that it is about. */
  subject: string;
  view: ReviewView;
  remark: (remark: Remark) => Promise<unknown>;
}): JSX.Element {
  const [author, setAuthor] = useAuthor();
  const [text, setText] = useState(drafts.get(subject) ?? "");
  drafts.set(subject, text);
  const [about, setAbout] = useState("");
  const commenting = useAttempt();
  const signing = useAttempt();
  const anchor = view.anchors.find(({ label }) => label === about) ?? view.anchors[0];
  async function comment(): Promise<void> {
    if (!anchor) return;
    const accepted = await commenting.run(
      remark({ do: "comment", author, text, on: anchor.anchor }),
    );
    if (accepted) setText((now) => (now === text ? "" : now));
  }
  return (
    <div class="rs-stack">
      <label class="rs-line">
        Your name
        <input
          type="text"
          class="rs-grow"
          value={author}
          onInput={(event) => setAuthor(event.currentTarget.value)}
        />
      </label>
      <h3>Comments</h3>
      {view.comments.map(({ id, resolved_by, ...each }) => (
        <article key={id} class={resolved_by ? "rs-card rs-resolved" : "rs-card"}>
          <p class="rs-hint">
            <strong>{each.author}</strong> on {each.about}
          </p>
          {each.was !== null && <p class="rs-hint">That has changed since. It was: {each.was}</p>}
          <p class="rs-comment">{each.text}</p>
          <div class="rs-line rs-hint">
            <span class="rs-grow">{when(each.at)}</span>
            {resolved_by ? (
              `Resolved by ${resolved_by}`
            ) : (
              <button
                type="button"
                class="rs-link"
                onClick={() => commenting.run(remark({ do: "resolve", author, id }))}
              >
                Resolve
              </button>
            )}
          </div>
        </article>
      ))}
      <textarea
        aria-label="Comment"
        placeholder="Question a choice, or explain one"
        rows={2}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <div class="rs-line">
        on
        <Select
          class="rs-grow"
          label="What the comment is on"
          value={anchor?.label ?? ""}
          options={plain(view.anchors.map(({ label }) => label))}
          choose={setAbout}
        />
        <button type="button" disabled={!text.trim() || commenting.pending} onClick={comment}>
          Add comment
        </button>
      </div>
      {commenting.said}
      {view.dropped.length > 0 && <h3>Tried and dropped</h3>}
      {view.dropped.map((line, i) => (
        <p key={i} class="rs-hint">
          {line}
        </p>
      ))}
      <Signatures view={view} />
      <div class="rs-line">
        <span class="rs-hint rs-grow">
          Signing records agreement, and does not prove identity. Any change to the choices or
          results makes it lapse.
        </span>
        <button
          type="button"
          class="rs-primary"
          onClick={() => signing.run(remark({ do: "sign", author, digest: view.digest }))}
        >
          Sign
        </button>
      </div>
      {signing.said}
    </div>
  );
}
