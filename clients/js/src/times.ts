// The key bytes of dates, times and intervals.
import { int32, int64, int64Pair } from "./bytes.js";
import { refuse } from "./errors.js";

/** An interval as `pg` returns it. */
export type Interval = Partial<Record<keyof typeof UNITS, number>>;

const DAY = 86_400_000_000n;
const EPOCH = Date.UTC(2000, 0, 1);
const UNITS = {
  years: 360n * DAY,
  months: 30n * DAY,
  days: DAY,
  hours: 3_600_000_000n,
  minutes: 60_000_000n,
  seconds: 1_000_000n,
  milliseconds: 1000n,
};

const DATE = /^(\d{4})-(\d\d)-(\d\d)$/;
const TIME = /^(\d\d):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,6})0*)?)?$/;
const TIMESTAMP = /^(.{10})[ T]([\d:.]+)(?:(Z)|([+-])(\d\d)(?::?([0-5]\d)(?::([0-5]\d))?)?)?$/i;

type Groups = (string | undefined)[] | null;

/** 1 or -1 for the ways in which drivers give infinity, else 0. */
function infinity(key: unknown): number {
  if (key === Infinity || key === "infinity") return 1;
  return key === -Infinity || key === "-infinity" ? -1 : 0;
}

function daysOf(text: string): number | null {
  const [, year, month, day] = (DATE.exec(text) ?? []).map(Number);
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  const exists = year > 0 && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists ? (date.getTime() - EPOCH) / 86_400_000 : null;
}

function microseconds(hours = "0", minutes = "0", seconds = "0", fraction = ""): bigint {
  const whole = (Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds);
  return BigInt(whole * 1e6 + Number(fraction.padEnd(6, "0")));
}

function timeOf(text: string): bigint | null {
  const parts: Groups = TIME.exec(text);
  const time = parts && microseconds(...parts.slice(1));
  return time !== null && time <= DAY ? time : null;
}

function timestampOf(key: unknown, zoned: boolean): bigint | null {
  if (infinity(key)) return infinity(key) > 0 ? 2n ** 63n - 1n : -(2n ** 63n);
  const parts: Groups = typeof key === "string" ? TIMESTAMP.exec(key) : null;
  const [, date = "", clock = "", utc, sign, ...offset] = parts ?? [];
  const [days, time] = [daysOf(date), timeOf(clock)];
  if (days === null || time === null || zoned !== Boolean(utc ?? sign)) return null;
  return BigInt(days) * DAY + time + (sign === "-" ? 1n : -1n) * microseconds(...offset);
}

// A Date is an instant. Which day or wall-clock time it stands for depends on the driver.
export function date(key: unknown): Uint8Array {
  if (infinity(key)) return int32(infinity(key) > 0 ? 2 ** 31 - 1 : -(2 ** 31));
  return int32(
    (typeof key === "string" ? daysOf(key) : null) ?? refuse(key, 'a date like "2024-02-29"'),
  );
}

export function time(key: unknown): Uint8Array {
  return int64(
    (typeof key === "string" ? timeOf(key) : null) ?? refuse(key, 'a time like "12:30:00.5"'),
  );
}

export function timestamp(key: unknown): Uint8Array {
  return int64(timestampOf(key, false) ?? refuse(key, 'a timestamp like "2024-02-29 12:30:00.5"'));
}

export function timestamptz(key: unknown): Uint8Array {
  if (key instanceof Date && !Number.isNaN(key.getTime())) {
    return int64((BigInt(key.getTime()) - BigInt(EPOCH)) * 1000n);
  }
  return int64(
    timestampOf(key, true) ?? refuse(key, 'a Date or text like "2024-02-29T12:30:00+01:00"'),
  );
}

export function isInterval(key: unknown): key is Interval {
  if (typeof key !== "object" || key === null) return false;
  const isPlain =
    Object.getPrototypeOf(key) === Object.prototype || ("toPostgres" in key && "toISO" in key);
  return isPlain && Object.keys(key).every((unit) => Object.hasOwn(UNITS, unit));
}

/** With a month of 30 days, and less than a day of microseconds. */
export function splitInterval(key: unknown): [days: bigint, microseconds: bigint] {
  const wanted = "an interval like { days: 1, hours: 12 }, in whole units";
  if (!isInterval(key)) refuse(key, wanted);
  let length = 0n;
  for (const unit of Object.keys(UNITS) as (keyof Interval)[]) {
    // Only milliseconds come from pg with a fraction.
    const scale = unit === "milliseconds" ? 1000 : 1;
    const given = key[unit] ?? 0;
    const whole = Math.round(given * scale);
    if (!Number.isSafeInteger(whole) || whole / scale !== given) refuse(key, wanted);
    length += (BigInt(whole) * UNITS[unit]) / BigInt(scale);
  }
  const time = ((length % DAY) + DAY) % DAY;
  return [(length - time) / DAY, time];
}

export function interval(key: unknown): Uint8Array {
  return int64Pair(...splitInterval(key));
}
