import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Link, type Seat, useSeat, useTrait } from "../bridge";
import { type Cell, cellOf } from "../cell";
import { Problem } from "../controls/attempt";
import { useWidth } from "../controls/size";
import { Version } from "../controls/version";
import { LOST } from "../kernel";
import { browserId } from "../review/author";
import { useNames } from "../review/saving";
import { ChartSection } from "./ChartSection";
import { Editors } from "./Editors";
import { Header } from "./Header";
import { KeptWork } from "./KeptWork";
import { Progress } from "./Progress";
import { Status } from "./Status";

function Versioned(props: { seat: Seat; children: ComponentChildren }): JSX.Element {
  const revision = useTrait(props.seat, "revision");
  return <Version.Provider value={revision}>{props.children}</Version.Provider>;
}

function Seated({ link, seat, isOwn }: { link: Link; seat: Seat; isOwn: boolean }): JSX.Element {
  const { model, node, send, contact } = link;
  const [tab, setTab] = useState("candidates");
  const names = useNames();
  const [cell, setCell] = useState<Cell | null>(null);
  const root = useRef<HTMLDivElement>(null);
  const isInPage = useWidth(root) > 0;
  useEffect(() => {
    if (!isInPage) return;
    const found = cellOf(node);
    setCell(found);
    send({ do: "join", keeps_work: found !== null }).catch(() => {});
  }, [isInPage]);
  return (
    <div class="rs-app" ref={root} data-contact={contact}>
      {contact !== "live" && <Problem text={LOST[contact]} />}
      <Versioned seat={seat}>
        {cell && isOwn && <KeptWork link={link} seat={seat} cell={cell} own={model.get("key")} />}
        <Progress seat={seat} />
        <Header seat={seat} send={send} node={node} openTab={setTab} names={names} />
        <div class="rs-body">
          <Editors seat={seat} send={send} tab={tab} openTab={setTab} names={names} />
          <div class="rs-results">
            <ChartSection part="attribution" link={link} seat={seat} isOwn={isOwn} />
            <ChartSection part="reward" link={link} seat={seat} isOwn={isOwn} />
          </div>
        </div>
        <Status seat={seat} send={send} />
      </Versioned>
    </div>
  );
}

/** The whole workbench. With no kernel behind it, it leaves the page to the saved picture. */
export function Shell(link: Link): JSX.Element | null {
  const seats: Record<string, string> = useTrait(link.model, "seats");
  const own = seats[browserId()];
  const seat = useSeat(link.manager, own ?? seats[""] ?? "");
  const wasLive = useRef(false);
  wasLive.current ||= Boolean(seat?.comm_live) && link.contact !== "gone";
  if (!seat || !wasLive.current) return null;
  return <Seated link={link} seat={seat} isOwn={seat.model_id === own} />;
}
