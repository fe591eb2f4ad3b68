import type { JSX } from "preact";
import type { Level } from "../generated/protocol";
import { rows, whole } from "./format";

/** How many rows have a level, and their share of the weight where rows differ in it. */
export function LevelCount({ level }: { level: Level }): JSX.Element {
  if (!level.share) return <small>{whole(level.count)}</small>;
  return (
    <small title={`${rows(level.count)}, ${level.share} by weight`}>
      {whole(level.count)} · {level.share}
    </small>
  );
}
