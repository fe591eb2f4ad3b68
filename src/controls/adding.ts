// The focus goes to what a person has just added. That takes a round trip to the kernel, so what
// they type meanwhile is held back, and typed in when the new thing is there.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { uniqueId } from "../commands";
import { useVersion } from "./version";

const FIELDS = "input[type=text], input[type=search], button.rs-chip";

interface Wait {
  before: Set<Element>;
  keys: string[];
  /** The version that has the new thing, once the kernel has said. */
  version?: number;
  over: AbortController;
}

function holdKeysBack({ keys, over }: Wait): void {
  const options = { capture: true, signal: over.signal };
  const hold = (event: KeyboardEvent): void => {
    const { key } = event;
    if (key === "Escape") over.abort();
    const isTyping = key.length === 1 || key === "Enter" || key === "Backspace";
    if (!isTyping || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (key === "Backspace") keys.pop();
    else keys.push(key);
  };
  window.addEventListener("keydown", hold, options);
  // The person has gone elsewhere. Focus that leaves a removed control has no related target.
  window.addEventListener("focusin", (event) => event.relatedTarget && over.abort(), options);
}

function typeIn(key: string): void {
  const input = document.activeElement;
  if (!(input instanceof HTMLInputElement)) return;
  if (key === "Enter") {
    input.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    return;
  }
  input.setRangeText(key, input.selectionStart ?? 0, input.selectionEnd ?? 0, "end");
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

function enter(item: Element, keys: string[]): void {
  const first = item.querySelector<HTMLElement>(FIELDS) ?? item.querySelector("select, button");
  first?.focus();
  if (!(first instanceof HTMLInputElement)) return;
  first.select();
  keys.forEach(typeIn);
}

export interface Adding {
  /** Each item of the list has this as its `data-list`. */
  list: string;
  /** Takes the request that adds an item, unless the kernel has no part in that. */
  add: (request?: Promise<{ revision: number } | undefined>) => void;
}

export function useAdding(): Adding {
  const [list] = useState(uniqueId);
  const [, setAnswered] = useState<Wait | null>(null);
  const waiting = useRef<Wait | null>(null);
  const version = useVersion();
  const items = (): Element[] => [...document.querySelectorAll(`[data-list="${list}"]`)];

  useLayoutEffect(() => {
    const wait = waiting.current;
    if (wait?.version === undefined || wait.version > version || wait.over.signal.aborted) return;
    wait.over.abort();
    const added = items().filter((item) => !wait.before.has(item));
    const newest = added.pop();
    if (newest) enter(newest, wait.keys);
  });
  useEffect(() => () => waiting.current?.over.abort(), []);

  const add: Adding["add"] = async (request) => {
    const wait: Wait = { before: new Set(items()), keys: [], over: new AbortController() };
    waiting.current?.over.abort();
    waiting.current = wait;
    holdKeysBack(wait);
    const reply = request ? await request : { revision: version };
    if (!reply) wait.over.abort();
    wait.version = reply?.revision;
    setAnswered(wait);
  };
  return { list, add };
}
