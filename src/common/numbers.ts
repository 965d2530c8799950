export const count = (value: number): string => value.toLocaleString("en-US");

const threeDigits = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

export const duration = (ms: number): string => (ms < 1000 ? `${threeDigits(ms)} ms` : `${threeDigits(ms / 1000)} s`);

export const dollars = (usd: number): string =>
  usd.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: usd < 0.1 ? 4 : 2 });

export const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;
