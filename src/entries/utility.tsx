import { editor } from "../bridge";
import type { TableView } from "../generated/protocol";
import { Grid } from "../utility/Grid";

export default editor<TableView>(({ view, send }) => (
  <div class="rs-alone">
    <Grid table={view} edit={(edit) => send({ do: "edit_decision", edit })} />
  </div>
));
