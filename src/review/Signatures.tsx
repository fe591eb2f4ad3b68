import type { JSX } from "preact";
import { when } from "../controls/format";
import type { Lapse, ReviewView } from "../generated/protocol";

const listed = (names: string[]): string => new Intl.ListFormat("en").format(names);

function Lines({ lines }: { lines: string[] }): JSX.Element {
  return (
    <ul>
      {lines.map((line, i) => (
        <li key={i}>{line}</li>
      ))}
    </ul>
  );
}

function Since({ lapse }: { lapse: Lapse }): JSX.Element {
  const { signers, version, changes, effects, answer_then, answer_now } = lapse;
  if (version === null)
    return (
      <p class="rs-card rs-lapse">
        What {listed(signers)} signed is not in this review, so the change cannot be shown.
      </p>
    );
  return (
    <div class="rs-card rs-lapse">
      <strong>
        Changed since {listed(signers)} signed version {version}
      </strong>
      <Lines lines={changes.length > 0 ? changes : ["No choice differs, but the results do."]} />
      {answer_then === answer_now ? (
        <p>The answer reads the same.</p>
      ) : (
        <>
          <p>
            <small>The answer was</small> {answer_then}
          </p>
          <p>
            <small>It is now</small> {answer_now}
          </p>
        </>
      )}
      {effects.length > 0 && (
        <details>
          <summary>The figures that moved</summary>
          <Lines lines={effects} />
        </details>
      )}
    </div>
  );
}

/** Who agrees as it stands, what has changed for those who signed earlier, and what they signed. */
export function Signatures({ view }: { view: ReviewView }): JSX.Element {
  return (
    <>
      <h3>Signatures{view.history.length > 0 && ` (this is version ${view.version})`}</h3>
      {view.signatures.map(({ author, at, current }) => (
        <p key={author} class="rs-line rs-wrap rs-signature">
          <strong>{author}</strong>
          <span class="rs-hint rs-grow">{when(at)}</span>
          <span class={current ? "rs-badge rs-current" : "rs-badge rs-lapsed"}>
            {current ? "current" : "lapsed"}
          </span>
        </p>
      ))}
      {view.lapses.map((lapse) => (
        <Since key={lapse.version} lapse={lapse} />
      ))}
      {view.history.length > 0 && (
        <details>
          <summary>Other signed versions ({view.history.length})</summary>
          <div class="rs-stack">
            {view.history.map(({ number, signers, answer }) => (
              <p key={number}>
                <strong>Version {number}</strong>
                {signers.length > 0 ? `, signed by ${listed(signers)}` : ", altered since signing"}.{" "}
                <span class="rs-hint">{answer}</span>
              </p>
            ))}
          </div>
        </details>
      )}
    </>
  );
}
