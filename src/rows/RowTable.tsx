import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Send } from "../commands";
import { useAttempt } from "../controls/attempt";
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

const TYPING_MS = 200;

export function RowTable({ send, candidate, version, picked = [], pick }: Props): JSX.Element {
  const [query, setQuery] = useState<FindRows>({ do: "find_rows", search: "" });
  const [page, setPage] = useState<RowPage | null>(null);
  const { run, said, pending } = useAttempt();
  useEffect(() => {
    let wanted = true;
    const fetch = async (): Promise<void> => {
      const reply = await run(send({ ...query, candidate }));
      if (wanted && reply) setPage(reply.rows);
    };
    const timer = setTimeout(fetch, page && (query.search || candidate) ? TYPING_MS : 0);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [query, candidate, version]);
  const labelOf = labeller(page?.labels ?? []);
  const direction = query.descending ? "descending" : "ascending";
  const turn = (by: number): void => setQuery({ ...query, page: (page?.page ?? 0) + by });
  return (
    <div class="rs-stack">
      <div class="rs-line">
        <input
          type="search"
          class="rs-grow"
          aria-label="Search the rows"
          placeholder="A row's label, a value, or a condition such as prediction < 0.5"
          value={query.search}
          onInput={(event) => setQuery({ ...query, search: event.currentTarget.value, page: 0 })}
        />
        <span class="rs-hint rs-cost">
          {page ? `${rows(page.count)}, page ${whole(page.page + 1)}` : "Loading…"}
        </span>
        <button
          type="button"
          aria-label="Previous page"
          disabled={!page?.page}
          onClick={() => turn(-1)}
        >
          ‹
        </button>
        <button
          type="button"
          aria-label="Next page"
          disabled={!page || page.page + 1 >= page.pages}
          onClick={() => turn(1)}
        >
          ›
        </button>
      </div>
      {said}
      <div class="rs-scroll">
        <table class="rs-table rs-rows" aria-busy={pending}>
          <thead>
            <tr>
              <th scope="col">row</th>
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
            {page?.rows.map(({ position, label, cells }) => (
              <tr
                key={position}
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
      {page?.count === 0 && <p class="rs-hint">No row matches.</p>}
    </div>
  );
}
