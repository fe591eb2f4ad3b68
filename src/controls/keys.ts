import { useRef } from "preact/hooks";
import { uniqueId } from "../commands";

type Keys = Map<string, string>;

/** A name keeps its key. A new name takes that of one that has gone from the same place. */
export function rekeyed(before: Keys, names: readonly string[]): Keys {
  const staying = new Set(names);
  const vacant = [...before].map(([name, key]) => (staying.has(name) ? undefined : key));
  return new Map(names.map((name, i) => [name, before.get(name) ?? vacant[i] ?? uniqueId()]));
}

/** Keys that outlast a rename, so that the renamed thing keeps its focus and its drafts. */
export function useKeys(names: readonly string[]): Keys {
  const keys = useRef<Keys>(new Map());
  keys.current = rekeyed(keys.current, names);
  return keys.current;
}
