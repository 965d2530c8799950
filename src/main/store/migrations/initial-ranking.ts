export const rankingTables = "";
