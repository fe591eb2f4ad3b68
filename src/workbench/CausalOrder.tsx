import type { JSX } from "preact";
import type { Send } from "../commands";
import { useAttempt } from "../controls/attempt";
import type { EditorsView } from "../generated/protocol";
import { GraphEditor } from "../graph/GraphEditor";

/** The graph editor, and an offer to use its order while the values on screen do not. */
export function CausalOrder({ view, send }: { view: EditorsView; send: Send }): JSX.Element {
  const { run, said } = useAttempt();
  const candidate = view.own_function.kind === "shared" ? null : view.selected;
  const use = (): unknown => run(send({ do: "set_value_function", kind: "causal", candidate }));
  return (
    <div class="rs-stack">
      <GraphEditor view={view.graph} send={send} lit={view.lit} />
      {!view.graph_in_use && view.graph.components.length > 0 && (
        <p class="rs-notice">
          The values do not use this order yet.{" "}
          <button type="button" class="rs-link" onClick={use}>
            Use causal values
          </button>
        </p>
      )}
      {said}
    </div>
  );
}
