import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Send } from "../commands";
import { Problem } from "../controls/attempt";
import { rows, whole } from "../controls/format";
import { labeller } from "../controls/labels";
import type { FindRows, RowPage } from "../generated/protocol";

interface Props {
  send: Send;
  /** Show this candidate's rows; `version` changes when they do. */
  candidate?: string;
  version?: unknown;
  picked?: number[];
  pick?: (position: number, add: boolean) => unknown;
}

/** What came back for one request. A refusal keeps the page before it, for its headings. */
interface Fetched {
  request: FindRows;
  page: RowPage | null;
  error: string;
}

const TYPING_MS = 200;

export function RowTable({ send, candidate, version, picked = [], pick }: Props): JSX.Element {
  const [query, setQuery] = useState<FindRows>({ do: "find_rows", search: "" });
  const [fetched, setFetched] = useState<Fetched | null>(null);
  const request = useMemo(() => ({ ...query, candidate }), [query, candidate, version]);
  const page = fetched?.page;
  const error = fetched?.error ?? "";
  const stale = fetched?.request !== request;
  useEffect(() => {
    let wanted = true;
    const fetch = (): Promise<unknown> =>
      send(request).then(
        (reply) => wanted && setFetched({ request, page: reply.rows, error: "" }),
        (refusal: Error) =>
          wanted && setFetched({ request, page: page ?? null, error: refusal.message }),
      );
    const timer = setTimeout(fetch, page && (query.search || candidate) ? TYPING_MS : 0);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [request]);
  const labelOf = labeller(page?.labels ?? []);
  const direction = query.descending ? "descending" : "ascending";
  const example = page ? ` such as ${page.example}` : "";
  const listed = error || !page ? [] : page.rows;

  function summary(): string {
    if (stale) return "Loading…";
    if (error || !page) return "";
    return `${rows(page.count)}, page ${whole(page.page + 1)} of ${whole(page.pages)}`;
  }

  /** It is never `disabled`, which would drop the focus on reaching the last page. */
  function turner(label: string, text: string, by: number): JSX.Element {
    const next = (stale ? (query.page ?? 0) : (page?.page ?? 0)) + by;
    const possible = !error && next >= 0 && next < (page?.pages ?? 0);
    return (
      <button
        type="button"
        class="rs-turn"
        aria-label={label}
        aria-disabled={!possible}
        data-repeats
        onClick={() => possible && setQuery({ ...query, page: next })}
      >
        {text}
      </button>
    );
  }

  return (
    <div class="rs-stack">
      <div class="rs-line">
        <input
          type="search"
          class="rs-grow"
          aria-label="Search the rows"
          placeholder={`A row's label, a value, or a condition${example}`}
          aria-invalid={!stale && error !== "" && query.search !== ""}
          value={query.search}
          onInput={(event) => setQuery({ ...query, search: event.currentTarget.value, page: 0 })}
        />
        <span class="rs-hint rs-cost" aria-live="polite">
          {summary()}
        </span>
        {turner("Previous page", "‹", -1)}
        {turner("Next page", "›", 1)}
      </div>
      <Problem text={stale ? "" : error} />
      <div class="rs-scroll">
        <table class="rs-table rs-rows" aria-busy={stale}>
          <thead>
            <tr>
              <th scope="col">row</th>
              {page?.is_weighted && <th scope="col">sample weight</th>}
              {page?.columns.map((name, j) => {
                const sort = j ? name : "";
                const sorted = query.sort === sort;
                return (
                  <th key={sort} scope="col" aria-sort={sorted ? direction : undefined}>
                    <button
                      type="button"
                      class="rs-bare"
                      title={name}
                      onClick={() =>
                        setQuery({
                          ...query,
                          sort,
                          descending: sorted && !query.descending,
                          page: 0,
                        })
                      }
                    >
                      {j ? labelOf(name) : name}
                      {sorted && (query.descending ? " ↓" : " ↑")}
                    </button>
                  </th>
                );
              })}
            </tr>
          </thead>
          <tbody>
            {/* Keyed by place, so that the focus stays where it is when other rows come. */}
            {listed.map(({ position, label, cells, weight }, place) => (
              <tr
                key={place}
                class={picked.includes(position) ? "rs-lit" : ""}
                onClick={
                  pick &&
                  ((event) => pick(position, event.ctrlKey || event.metaKey || event.shiftKey))
                }
              >
                <th scope="row">
                  {pick ? (
                    <button type="button" class="rs-link" aria-label={`Explain row ${label}`}>
                      {label}
                    </button>
                  ) : (
                    label
                  )}
                </th>
                {page?.is_weighted && <td>{weight}</td>}
                {cells.map((cell, j) => (
                  <td key={j} title={cell}>
                    {cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {!stale && !error && page?.count === 0 && <p class="rs-hint">No row matches.</p>}
    </div>
  );
}
