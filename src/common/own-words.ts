const MAX_CHARS = 8000;

// Hermes sends skills, command output and goal reminders as user messages, each under such a heading.
const WRITTEN_BY_HERMES = /(^|\n)\[(IMPORTANT:|SYSTEM:|ASYNC DELEGATION|Continuing toward|The work looks complete)/;
// The gateway's notes on replies and attachments. What they quote may hold brackets and blank lines of its own.
const GATEWAY_NOTE = /^\[(Replying to|The user |System note|Triggering message)[\s\S]*\]\n\n/;
const SENDER_OR_TIME = /^(\[[^\]\n]{1,80}\] )+/;

/** A message without what Hermes and its gateway put around it. Of a long one, the first `MAX_CHARS` characters. */
export function ownWords(message: string): string {
  const whole = message.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  if (WRITTEN_BY_HERMES.test(whole)) return "";
  const [typed = ""] = whole.split(/\n\n--- (?:Attached Context|Context Warnings) ---\n/, 1);
  const newest = typed.split("\n\n[New message]\n").at(-1) ?? "";
  // An attached file's text runs into the message, with nothing to mark where it ends.
  const [beforeFile = ""] = newest.split(/^\[Content of .*\]:$/m, 1);
  return beforeFile.replace(GATEWAY_NOTE, "").replace(SENDER_OR_TIME, "").slice(0, MAX_CHARS).trim();
}
