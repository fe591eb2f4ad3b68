import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Command, Send } from "../commands";
import { useAdding } from "../controls/adding";
import { useAttempt } from "../controls/attempt";
import { Field } from "../controls/Field";
import { labeller } from "../controls/labels";
import type { EditorsView, Reply } from "../generated/protocol";
import { RowTable } from "../rows/RowTable";
import { Builder, editing, Sampling } from "../subspace/Builder";
import { FunctionForm } from "./Settings";
import { Suggestions } from "./Suggestions";

export function Candidates({ view, send }: { view: EditorsView; send: Send }): JSX.Element {
  const { run, said } = useAttempt();
  const [suggesting, setSuggesting] = useState(false);
  const [listing, setListing] = useState(false);
  const { list, add } = useAdding();
  const act = (command: Command): Promise<Reply | undefined> => run(send(command));
  const { selected: name, selected_key: key, subspace } = view;
  const editable = view.candidates.some((each) => each.name === name && each.editable);
  const onPrediction = subspace?.cards.find((card) => card.column === null);
  const unusual =
    Boolean(subspace?.nearest || subspace?.shuffle || subspace?.form === "uniform") ||
    view.own_function.kind !== "shared";
  return (
    <div class="rs-stack">
      <fieldset class="rs-chips" aria-label="Candidates">
        {view.candidates.map((each, position) => (
          <button
            type="button"
            key={position}
            class="rs-chip"
            title={each.name}
            aria-pressed={each.name === name}
            onClick={() => act({ do: "look", candidate: each.name })}
          >
            <span>{each.name}</span> <small>{each.count}</small>
          </button>
        ))}
        <button
          type="button"
          class="rs-add"
          aria-label="Add a candidate"
          onClick={() => add(act({ do: "add_candidate" }))}
        >
          + New
        </button>
        <button
          type="button"
          class="rs-add"
          aria-expanded={suggesting}
          onClick={() => setSuggesting(!suggesting)}
        >
          Suggest
        </button>
      </fieldset>
      {suggesting && (
        <Suggestions
          selected={name}
          found={view.suggestions}
          columns={view.decision.features}
          labelOf={labeller(view.graph.labels)}
          send={send}
        />
      )}
      {editable && (
        <div class="rs-line" key={`name ${key}`} data-list={list}>
          <Field
            class="rs-grow"
            label="Name of the candidate"
            value={name}
            commit={(text) => act({ do: "rename_candidate", name, new: text })}
          />
          <button type="button" onClick={() => add(act({ do: "add_candidate", copy_of: name }))}>
            Copy
          </button>
          <button type="button" onClick={() => act({ do: "remove_candidate", name })}>
            Delete
          </button>
        </div>
      )}
      {said}
      {subspace ? (
        <Builder
          key={`conditions ${key}`}
          view={subspace}
          send={send}
          target="candidate"
          name={name}
          lit={view.lit}
        >
          {subspace.form === "rows" && (
            <button
              type="button"
              class="rs-link"
              aria-expanded={listing}
              onClick={() => setListing(!listing)}
            >
              {listing ? "hide them" : "see them"}
            </button>
          )}
        </Builder>
      ) : (
        <p class="rs-hint">{view.description}</p>
      )}
      {listing && subspace?.form === "rows" && (
        <RowTable send={send} candidate={name} version={subspace} />
      )}
      {editable && (
        <details key={`more ${key}`} open={unusual}>
          <summary>More options</summary>
          <div class="rs-stack">
            {subspace && (
              <Sampling
                view={subspace}
                edit={editing(send, "candidate", name)}
                cutoff={
                  [onPrediction?.low, onPrediction?.high].find(
                    (text) => text && Number.isFinite(Number(text)),
                  ) ?? "0.5"
                }
                uniform
              />
            )}
            <FunctionForm view={view.own_function} candidate={name} send={send} />
          </div>
        </details>
      )}
    </div>
  );
}
