import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Send } from "../commands";
import { useAttempt } from "../controls/attempt";
import { Check, Picker } from "../controls/choices";
import { rows } from "../controls/format";
import type { Suggestions as Found } from "../generated/protocol";

export function Suggestions({
  selected,
  found,
  columns,
  labelOf,
  send,
}: {
  selected: string;
  /** The kernel takes them away once the question has moved on. */
  found: Found | null;
  columns: string[];
  labelOf: (name: string) => string;
  send: Send;
}): JSX.Element {
  const { run, said, pending } = useAttempt();
  const [narrowing, setNarrowing] = useState(false);
  const [vary, setVary] = useState<string[]>([]);
  const search = (): Promise<unknown> =>
    run(send({ do: "suggest", within: narrowing ? selected : null, vary }));
  return (
    <div class="rs-card">
      <div class="rs-line rs-wrap">
        <button type="button" class="rs-primary" disabled={pending} onClick={search}>
          {pending ? "Searching…" : "Search for rules"}
        </button>
        <Check checked={narrowing} change={setNarrowing}>
          within “{selected}”
        </Check>
      </div>
      <div class="rs-chips">
        <span class="rs-hint">
          Using {vary.length === 0 && "every column that no action changes"}
        </span>
        {vary.map((name) => (
          <button
            type="button"
            key={name}
            class="rs-chip"
            aria-label={`Do not use ${labelOf(name)}`}
            onClick={() => setVary(vary.filter((other) => other !== name))}
          >
            <span>{labelOf(name)}</span> ×
          </button>
        ))}
        <Picker
          text="+ Column"
          label="Choose a column for rules"
          names={columns}
          labelOf={labelOf}
          pick={(index) => setVary([...new Set([...vary, columns[index] ?? ""])])}
        />
      </div>
      {said}
      {found?.found.map(({ name, count, action, reward, adoptable }) => (
        <div key={name} class="rs-line">
          <p class="rs-grow">
            {name}
            <br />
            <span class="rs-hint">
              {rows(count)}, {action}, reward {reward}
            </span>
          </p>
          {adoptable && (
            <button
              type="button"
              aria-label={`Add ${name}`}
              onClick={() => run(send({ do: "adopt", name }))}
            >
              Add
            </button>
          )}
        </div>
      ))}
      {found && <p class="rs-hint">{found.note}</p>}
    </div>
  );
}
