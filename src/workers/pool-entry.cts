// Piscina tries `require` on its worker file, and Node aborts the whole process if a thread is ended while it
// requires an ES module. This file is CommonJS, and reaches the rest through `import`. Piscina awaits the export.
exports.runTask = import("./pool-worker.js").then(({ runTask }) => runTask);
