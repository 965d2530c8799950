import { clip } from "../../../common/clip.js";

const MAX_SHOWN_CHARS = 200;

// Hermes's redactor, which the plugin has applied, passes these over so that links still work, or saw them cut short.
const LEFT_BY_HERMES = [
  /(PRIVATE KEY-----)[\s\S]+/g,
  /(:\/\/)[^/@\s]+(?=@)/g,
  /([?&#;][\w.-]{0,40}(?:token|key|secret|sig|signature|auth|pass|password|pwd|code|session|credential|jwt)=)[^&\s"']+/gi,
  /(--?[\w-]{0,40}(?:password|passwd|passphrase|pass|token|secret|key)[= ])(?:"[^"]*"|'[^']*'|\S+)/gi,
  /(\b(?:mysql\w*|mariadb|sshpass|login|redis-cli)\b[^|;&\n]{0,200}? -[pa] ?)(?:"[^"]*"|'[^']*'|\S+)/g,
  /((?:-u|--user)[= ]?["']?[^\s:]{1,100}:)\S+/g,
];

/** A command, path or URL as a trace may hold it: on one line, short, and without credentials. */
export function forShowing(text: string): string {
  const masked = LEFT_BY_HERMES.reduce((rest, secret) => rest.replace(secret, "$1***"), text);
  return clip(masked.replace(/[\s\p{Cc}]+/gu, " "), MAX_SHOWN_CHARS);
}
