// Node aborts the whole process if a thread is ended while it loads one of Node's own native modules. A thread does
// that as it starts, and may in the first moments of any work. So it gets time to come to rest before it is ended.

/** The longest wait for a thread to start. */
export const START_WAIT_MS = 4000;
/** Work that has run for this long is past its loading. */
export const WORK_WAIT_MS = 1000;
