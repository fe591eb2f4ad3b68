export const whole = (count: number): string => count.toLocaleString("en");

export const rows = (count: number): string => `${whole(count)} row${count === 1 ? "" : "s"}`;
