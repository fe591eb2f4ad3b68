import { editor } from "../bridge";
import type { SubspaceView } from "../generated/protocol";
import { Builder, editing, Sampling } from "../subspace/Builder";

export default editor<SubspaceView>(({ view, send }) => (
  <div class="rs-alone rs-stack">
    <Builder view={view} send={send} target="candidate" />
    <details>
      <summary>More options</summary>
      <Sampling view={view} edit={editing(send, "candidate")} cutoff="0.5" uniform={false} />
    </details>
  </div>
));
