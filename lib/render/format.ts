import type { Interval } from "../model/result.ts";
import { groupDigits } from "../model/text.ts";
import type { NumberFormat } from "./blocks.ts";

/** Stands for a value that is not known, which is never shown as zero. */
export const UNKNOWN = "–";

type Formatter = (value: number | null | undefined) => string;

/** Extends a formatter of positive numbers to negative, infinite and unknown values. */
function formatter(ofSize: (size: number) => string): Formatter {
  return (value) => {
    if (value === undefined || value === null || Number.isNaN(value)) return UNKNOWN;
    const size = Math.abs(value);
    return `${value < 0 ? "-" : ""}${size === Infinity ? "∞" : ofSize(size)}`;
  };
}

export function significantDigits(value: number, digits: number): string {
  return String(Number(value.toPrecision(digits)));
}

/** `0.25`, `12.3`, `1,200`. */
export const number: Formatter = formatter((size) =>
  size >= 100 ? groupDigits(size) : significantDigits(size, 3)
);

/** A number of unknown meaning. It may be a year or an id, so it is not grouped, and it never rounds to a whole one. */
export function exactly(value: number): string {
  const rounded = Math.abs(value) >= 1e4 ? Math.round(value * 100) / 100 : Number(value.toPrecision(6));
  return String(
    Number.isInteger(rounded) ? Number.isInteger(value) ? value : Number(value.toPrecision(15)) : rounded,
  );
}

/** `0.125` as `13%`. Only none reads 0%, and only all reads 100%. */
export const percent: Formatter = formatter((size) => {
  if (size > 0 && size < 0.001) return "<0.1%";
  if (size > 0.999 && size < 1) return ">99.9%";
  const nearAnEnd = size < 0.1 || (size > 0.99 && size < 1);
  return `${nearAnEnd ? Number((size * 100).toFixed(1)) : groupDigits(size * 100)}%`;
});

/** A change in a share, `0.25` as `+25`. */
export function points(change: number | null | undefined): string {
  // Rounded first, since "+>99.9" cannot be read.
  const rounded = change && Math.round(change * 1000) / 1000;
  return `${(rounded ?? 0) > 0 ? "+" : ""}${percent(rounded).replace("%", "")}`;
}

/** `+25 points (-3 to +53)`. */
export function pointsChange({ value, low, high }: Interval): string {
  return `${points(value)} points (${points(low)} to ${points(high)})`;
}

/** `1.5×`. */
export const ratio: Formatter = formatter((size) => `${number(size)}×`);

/** `$0.0042`, `$1.20`, `$1,200`. */
export const dollars: Formatter = formatter((size) => {
  if (size === 0 || size >= 1000) return `$${groupDigits(size)}`;
  if (size < 0.0001) return "<$0.0001";
  return `$${size < 0.1 ? significantDigits(size, 2) : size.toFixed(2)}`;
});

/** Milliseconds as `850ms`, `4.2s`, `3m 05s`, `2h 10m` or `3d 04h`. */
export const duration: Formatter = formatter((size) => {
  const pair = (amount: number, per: number, large: string, small: string) =>
    `${Math.floor(amount / per)}${large} ${String(amount % per).padStart(2, "0")}${small}`;
  if (size < 999.5) return `${Math.round(size)}ms`;
  if (size < 59_500) return `${significantDigits(size / 1000, 2)}s`;
  if (size < 3_599_500) return pair(Math.round(size / 1000), 60, "m", "s");
  if (size < 86_370_000) return pair(Math.round(size / 60_000), 60, "h", "m");
  return pair(Math.round(size / 3_600_000), 24, "d", "h");
});

/** `950`, `12.3k`, `1.2M`. */
export const tokens: Formatter = formatter((size) => {
  if (size < 999.5) return String(Math.round(size));
  if (size < 999_500) return `${significantDigits(size / 1e3, 3)}k`;
  return size < 999_500_000 ? `${significantDigits(size / 1e6, 3)}M` : `${significantDigits(size / 1e9, 3)}B`;
});

export const formats: Record<NumberFormat, Formatter> = {
  number,
  percent,
  points,
  ratio,
  dollars,
  duration,
  tokens,
  time: (time) => dateTime(time ?? undefined).replace(/^\d+-/, ""),
};

/** `40% (22% to 61%)`. */
export function interval({ value, low, high }: Interval, format: NumberFormat): string {
  const write = formats[format];
  return `${write(value)} (${write(low)} to ${write(high)})`;
}

/** Milliseconds since the epoch as `2025-03-09 14:05`, in local time. */
export function dateTime(time: number | undefined): string {
  const local = new Date((time ?? NaN) - new Date(time ?? NaN).getTimezoneOffset() * 60_000);
  return Number.isNaN(local.getTime()) ? UNKNOWN : local.toISOString().slice(0, 16).replace("T", " ");
}

/** `a, b and 3 more`. */
export function firstNames(names: string[], most: number): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
