export const memoryTables = "";
