import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

export type Options<Value extends string> = readonly (readonly [Value, string])[];

export const plain = (names: readonly string[]): Options<string> =>
  names.map((name) => [name, name]);

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  options: Options<Value>;
  choose: (value: Value) => unknown;
  class?: string;
}

export function Select<Value extends string>(props: ChoiceProps<Value>): JSX.Element {
  return (
    <select
      aria-label={props.label}
      class={props.class}
      value={props.value}
      onChange={(event) => props.choose(event.currentTarget.value as Value)}
    >
      {props.options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** A row of buttons, one of them pressed. */
export function Segments<Value extends string>(props: ChoiceProps<Value>): JSX.Element {
  return (
    <fieldset class={props.class ?? "rs-segments"} aria-label={props.label}>
      {props.options.map(([value, text]) => (
        <button
          type="button"
          key={value}
          aria-pressed={value === props.value}
          onClick={() => props.choose(value)}
        >
          {text}
        </button>
      ))}
    </fieldset>
  );
}

export function Check(props: {
  checked: boolean;
  change: (checked: boolean) => unknown;
  label?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <label class="rs-check">
      <input
        type="checkbox"
        aria-label={props.label}
        checked={props.checked}
        onChange={(event) => props.change(event.currentTarget.checked)}
      />
      {props.children}
    </label>
  );
}

export function Remove({ label, click }: { label: string; click: () => unknown }): JSX.Element {
  return (
    <button type="button" class="rs-icon" aria-label={label} title={label} onClick={click}>
      ×
    </button>
  );
}

const MOST_OFFERED = 40;

export function matching(names: readonly string[], search: string): number[] {
  const wanted = search.trim().toLowerCase();
  const indexes = names.flatMap((name, i) => (name.toLowerCase().includes(wanted) ? [i] : []));
  const exact = (i: number): number => Number(names[i]?.toLowerCase() === wanted);
  return indexes.sort((a, b) => exact(b) - exact(a));
}

/** A button that opens a searchable list. Enter takes the first match. */
export function Picker(props: {
  text: string;
  label: string;
  names: readonly string[];
  /** What to show for a name. A search finds either. */
  labelOf?: (name: string) => string;
  pick: (index: number) => unknown;
}): JSX.Element {
  const [search, setSearch] = useState<string | null>(null);
  const opener = useRef<HTMLButtonElement>(null);
  const input = useRef<HTMLInputElement>(null);
  const isOpen = search !== null;
  const wasOpen = useRef(false);
  useLayoutEffect(() => {
    if (isOpen) input.current?.focus();
    else if (wasOpen.current) opener.current?.focus({ preventScroll: true });
    wasOpen.current = isOpen;
  }, [isOpen]);
  if (search === null) {
    return (
      <button
        ref={opener}
        type="button"
        class="rs-add"
        aria-label={props.label}
        onClick={() => setSearch("")}
      >
        {props.text}
      </button>
    );
  }
  const labels = props.names.map((name) => props.labelOf?.(name) ?? name);
  const found = [...new Set([...matching(labels, search), ...matching(props.names, search)])];
  const take = (index: number | undefined): void => {
    if (index === undefined) return;
    setSearch(null);
    props.pick(index);
  };
  return (
    <div
      class="rs-picker"
      onKeyDownCapture={(event) => {
        if (event.key !== "Escape") return;
        event.stopPropagation();
        setSearch(null);
      }}
    >
      <div class="rs-line">
        <input
          type="search"
          class="rs-grow"
          aria-label={props.label}
          placeholder="Find a column"
          ref={input}
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault(); // Or the button, which takes the focus back, is pressed too.
            take(found[0]);
          }}
        />
        <Remove label="Cancel" click={() => setSearch(null)} />
      </div>
      <div class="rs-chips">
        {found.slice(0, MOST_OFFERED).map((index) => (
          <button
            type="button"
            class="rs-chip"
            key={index}
            title={props.names[index]}
            onClick={() => take(index)}
          >
            <span>{labels[index]}</span>
          </button>
        ))}
        {found.length > MOST_OFFERED && (
          <span class="rs-hint">and {found.length - MOST_OFFERED} more</span>
        )}
        {found.length === 0 && <span class="rs-hint">No column matches.</span>}
      </div>
    </div>
  );
}
