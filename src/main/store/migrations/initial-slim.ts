export const slimTables = "";
