export const guidanceTables = "";
