export type ErrorCode =
  | "invalid_argument"
  | "invalid_pattern"
  | "invalid_settings"
  | "not_found"
  | "not_a_file"
  | "binary_file"
  | "permission_denied"
  | "too_large"
  | "busy"
  | "cancelled"
  | "deadline"
  | "closed"
  | "lane_off"
  | "unavailable"
  /** The call never started, so it is safe to run it another way. */
  | "declined"
  /** The call may have started, and its outcome is unknown. */
  | "lost"
  | "store_damaged"
  | "store_locked"
  | "store_unwritable"
  | "store_too_new"
  | "io_error"
  | "internal";

export interface Failure {
  code: ErrorCode;
  message: string;
}

/** Takes the place of one result among several. */
export interface Failed {
  error: Failure;
}

export class TalariaError extends Error {
  override readonly name = "TalariaError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

const SYSTEM_CODES: Record<string, ErrorCode> = {
  ENOENT: "not_found",
  ENOTDIR: "not_found",
  EISDIR: "not_a_file",
  EACCES: "permission_denied",
  EPERM: "permission_denied",
};

/** The code that Node or a library gave an error, such as ENOENT. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Any thrown value as plain data, which survives the trip between threads and processes. */
export function toFailure(error: unknown): Failure {
  if (error instanceof TalariaError) return { code: error.code, message: error.message };
  if (!(error instanceof Error)) return { code: "internal", message: String(error) };
  const { message } = error;
  if (error.name === "AbortError") return { code: "cancelled", message };
  if (error.name === "TimeoutError") return { code: "deadline", message };
  return { code: SYSTEM_CODES[systemCode(error) ?? ""] ?? ("syscall" in error ? "io_error" : "internal"), message };
}

export function fromFailure({ code, message }: Failure): TalariaError {
  return new TalariaError(code, message);
}
