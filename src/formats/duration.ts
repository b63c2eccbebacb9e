const UNIT_MS: Readonly<Record<string, number>> = { h: 3600_000, m: 60_000, s: 1000 };

/** Whole hours, minutes and seconds, as in `90s` or `1h30m`, and not zero. */
export const DURATION = /^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$/;

export function durationMs(text: string): number {
  const parts = [...text.matchAll(/(\d+)([hms])/g)];
  return parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
}
