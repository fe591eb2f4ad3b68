import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Send } from "../commands";
import { Problem, useAttempt } from "../controls/attempt";
import { ChangeForm } from "../controls/ChangeForm";
import { Check } from "../controls/choices";
import type { FeatureLine } from "../generated/protocol";
import { editing } from "./editing";
import { Strip } from "./Strip";

// The kernel's reply comes before its next snapshot; the clicked state bridges the wait.
const SETTLING_MS = 1500;

interface Props {
  line: FeatureLine;
  isPending: boolean;
  send: Send;
}

export function FeatureRow({ line, isPending, send }: Props): JSX.Element {
  const { run, said } = useAttempt();
  const [isOpen, setOpen] = useState(false);
  const [clicked, setClicked] = useState<boolean | null>(null);
  const { name, label, change } = line;
  const edit = editing(send);
  useEffect(() => {
    if (clicked === null) return;
    const timer = setTimeout(() => setClicked(null), clicked === line.is_ticked ? 0 : SETTLING_MS);
    return () => clearTimeout(timer);
  }, [clicked, line.is_ticked]);

  async function tick(allowed: boolean): Promise<void> {
    setClicked(allowed);
    const reply = await run(edit({ do: "allow", features: [name], allowed }));
    if (!reply) setClicked(null);
  }

  return (
    <li class="rs-feature" aria-label={label}>
      <div class="rs-feature-line">
        <Check checked={clicked ?? line.is_ticked} change={tick} label={`${label} may change`}>
          <span>
            {label} <small>{line.own}</small>
          </span>
        </Check>
        <span class={line.is_enough ? "rs-enough" : "rs-hint"}>
          {line.alone || (isPending && !line.problem ? "working…" : "")}
        </span>
        {line.strip && <Strip label={label} strip={line.strip} />}
      </div>
      {change && (
        <div class="rs-limits">
          <button
            type="button"
            class="rs-link"
            aria-label={`Limits and cost of ${label}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            {isOpen ? "▾" : "▸"} {change.in_words || "Limits and cost"}
          </button>
          <div hidden={!isOpen}>
            <ChangeForm
              change={change}
              owner="a plan"
              edit={(fields) => edit({ ...fields, do: "limit_change", feature: name })}
              find={send}
            />
          </div>
        </div>
      )}
      <Problem text={line.problem} />
      {said}
    </li>
  );
}
