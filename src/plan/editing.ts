import type { Send } from "../commands";
import type { EditPlan, PlanView } from "../generated/protocol";

export interface PlanProps {
  view: PlanView;
  send: Send;
}

export function editing(send: Send): Send<EditPlan["edit"]> {
  return (edit) => send({ do: "edit_plan", edit });
}
