import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { attach, type Link, type Seat, useTrait } from "../bridge";
import type { Send } from "../commands";
import { useWidth } from "../controls/size";
import type { ChartView } from "../generated/protocol";
import { PlanList } from "../plan/PlanList";
import { ChartCaption, PairsRemark } from "./ChartCaption";

interface Props {
  part: ChartView["part"];
  link: Link;
  seat: Seat;
  /** False while another person's seat stands in. */
  isOwn: boolean;
}

function Figure({ part, link, seat, isOwn }: Props): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const width = useWidth(host);
  const id = seat.get("figures")[part];
  const isInPage = width > 0;
  useEffect(() => {
    if (!id || !host.current || !isInPage) return;
    const attached = attach(link.manager, id, host.current);
    return () => void attached.then((remove) => remove());
  }, [id, isInPage]);
  useEffect(() => {
    if (part === "attribution" && isOwn && width >= 100)
      link.send({ do: "look", width }).catch(() => {});
  }, [width, isOwn]);
  return <div ref={host} />;
}

function Plans({ seat, send }: { seat: Seat; send: Send }): JSX.Element {
  const view = useTrait(seat, "plan");
  return view ? <PlanList view={view} send={send} /> : <p class="rs-empty">Working…</p>;
}

/** A chart under its tabs. */
export function ChartSection(props: Props): JSX.Element {
  const { part, link, seat } = props;
  const view = useTrait(seat, part);
  return (
    <div class={`rs-${part}`}>
      <ChartCaption view={view} send={link.send}>
        {view.tab === "plans" && <Plans seat={seat} send={link.send} />}
      </ChartCaption>
      <Figure {...props} />
      {view.pairs && <PairsRemark view={view.pairs} />}
    </div>
  );
}
