export const whole = (count: number): string => count.toLocaleString("en");

export const rows = (count: number): string => `${whole(count)} row${count === 1 ? "" : "s"}`;

// Making a format is slow, and the log of edits is drawn again at each edit.
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const when = (at: string): string =>
  Number.isNaN(Date.parse(at)) ? at : MOMENT.format(new Date(at));
