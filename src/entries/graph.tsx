import { editor } from "../bridge";
import type { GraphView } from "../generated/protocol";
import { GraphEditor } from "../graph/GraphEditor";

export default editor<GraphView>(({ view, send }) => (
  <div class="rs-alone">
    <GraphEditor view={view} send={send} />
  </div>
));
