export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
/** The longest delay that a Node timer takes. */
export const MAX_TIMER_MS = 2 ** 31 - 1;
