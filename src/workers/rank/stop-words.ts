/** English function words, and what is left of contractions. Other languages rely on inverse document frequency. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about also am an and any are aren as at be because been being both but by can could couldn d did didn do does
  doesn doing don each either for from had hadn has hasn have haven having he her here hers herself him himself his
  how i if in into is isn it its itself just ll m me might mine must my myself nor of on onto or our ours ourselves
  please re s shall she should shouldn so some such t than that the their theirs them themselves then there these they
  this those to too upon us ve very was wasn we were weren what when where whether which while who whom whose why will
  with would wouldn you your yours yourself`.split(/\s+/),
);
