export const whole = (count: number): string => count.toLocaleString("en");

export const rows = (count: number): string => `${whole(count)} row${count === 1 ? "" : "s"}`;

export const when = (at: string): string =>
  new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
