/** Gives what people call a column. One with no label goes by its own name. */
export function labeller(labels: readonly (readonly [string, string])[]): (name: string) => string {
  const known = new Map(labels);
  return (name) => known.get(name) ?? name;
}
