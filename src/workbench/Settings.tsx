import type { JSX } from "preact";
import type { Send } from "../commands";
import { useAttempt } from "../controls/attempt";
import { Check, plain, Remove, Select } from "../controls/choices";
import { Field } from "../controls/Field";
import {
  type FunctionView,
  SAMPLER_NAMES,
  type SetSettings,
  type SettingsView,
  type SetValueFunction,
} from "../generated/protocol";

export const FUNCTIONS = [
  ["marginal", "Marginal"],
  ["conditional", "Conditional"],
  ["causal", "Causal"],
] as const;
const SAMPLERS = plain(SAMPLER_NAMES);
const MEANINGS = {
  shared: "",
  marginal:
    "What the model itself responds to. Absent features come from reference rows as they are.",
  conditional: "What each feature tells us. Absent features are drawn given the present ones.",
  causal: "What each feature brings about. Absent features are drawn along the causal order.",
};

/** With several samplers, each serves one size of coalition, and the last serves all larger ones. */
function samplerTitle(index: number, last: number): string {
  if (last === 0) return "Sampler";
  return index === last ? `Size ${index + 1} and up` : `Size ${index + 1}`;
}

/** The shared value function, or one candidate's own. */
export function FunctionForm({
  view,
  candidate,
  send,
}: {
  view: FunctionView;
  candidate?: string;
  send: Send;
}): JSX.Element {
  const { run, said } = useAttempt();
  const set = (fields: Partial<SetValueFunction>): Promise<unknown> =>
    run(send({ ...fields, do: "set_value_function", candidate }));
  const { samplers, kind } = view;
  const last = samplers.length - 1;
  return (
    <div class="rs-stack">
      <div class="rs-form">
        <span>Values</span>
        <Select
          label={candidate ? "Its own value function" : "Shared value function"}
          value={kind}
          options={candidate ? [["shared", "as in the header"], ...FUNCTIONS] : FUNCTIONS}
          choose={(kind) => set({ kind })}
        />
        {samplers.map((sampler, i) => (
          <>
            <span>{samplerTitle(i, last)}</span>
            <div class="rs-line">
              <Select
                class="rs-grow"
                label={last ? `Sampler ${i + 1}` : "Sampler"}
                value={sampler}
                options={SAMPLERS}
                choose={(name) =>
                  set({ samplers: samplers.map((old, k) => (k === i ? name : old)) })
                }
              />
              {last > 0 && (
                <Remove
                  label={`Remove sampler ${i + 1}`}
                  click={() => set({ samplers: samplers.filter((_, k) => k !== i) })}
                />
              )}
              {i === last && kind === "conditional" && (
                <button
                  type="button"
                  class="rs-add"
                  title="Use another sampler for larger coalitions"
                  onClick={() => set({ samplers: [...samplers, sampler] })}
                >
                  + Size
                </button>
              )}
            </div>
          </>
        ))}
        {samplers.includes("empirical") && (
          <>
            <span>Bandwidth</span>
            <Field label="Bandwidth" value={view.sigma} commit={(sigma) => set({ sigma })} />
            <span>Weight kept</span>
            <Field label="Weight kept" value={view.eta} commit={(eta) => set({ eta })} />
          </>
        )}
      </div>
      {MEANINGS[kind] && <p class="rs-hint">{MEANINGS[kind]}</p>}
      {said}
    </div>
  );
}

export function Settings({ view, send }: { view: SettingsView; send: Send }): JSX.Element {
  const setting = useAttempt();
  const comparing = useAttempt();
  const set = (fields: Partial<SetSettings>): Promise<unknown> =>
    setting.run(send({ ...fields, do: "set_settings" }));
  const compare = async (): Promise<{ notice: string }> => ({
    notice: `Held-out squared error, lowest first:\n${(await send({ do: "compare_samplers" })).text}`,
  });
  return (
    <div class="rs-stack">
      <FunctionForm view={view.function} send={send} />
      <div class="rs-line">
        <button type="button" disabled={comparing.pending} onClick={() => comparing.run(compare())}>
          {comparing.pending ? "Comparing…" : "Which sampler fits best?"}
        </button>
      </div>
      {comparing.said}
      <h3>Precision</h3>
      <div class="rs-form">
        <span>Tolerance</span>
        <Field
          label="Tolerance"
          value={view.tolerance}
          commit={(tolerance) => set({ tolerance })}
        />
        <span>Budget</span>
        <Field
          label="Budget"
          placeholder="model calls for each row"
          value={view.budget}
          commit={(budget) => set({ budget })}
        />
        <span>Rows to win</span>
        <Field
          label="Fewest rows to win"
          value={view.min_rows}
          commit={(min_rows) => set({ min_rows })}
        />
      </div>
      <Check checked={view.intervals} change={(intervals) => set({ intervals })}>
        Error bars for the choice of reference rows
      </Check>
      <Check checked={view.asymmetric} change={(asymmetric) => set({ asymmetric })}>
        Give credit in the causal order (asymmetric values)
      </Check>
      {setting.said}
    </div>
  );
}
