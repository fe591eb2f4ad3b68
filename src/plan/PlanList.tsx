import type { JSX } from "preact";
import type { Send } from "../commands";
import type { PlanView } from "../generated/protocol";

export function PlanList({ view }: { view: PlanView; send: Send }): JSX.Element {
  return <p>{view.chosen}</p>;
}
