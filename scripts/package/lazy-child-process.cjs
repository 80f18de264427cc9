// Replaces node:child_process in the bundle, and loads it on first use. Commander requires that module at
// start, which costs milliseconds even in commands that start no process. The proxy is the prototype because
// esbuild's import wrapper copies a module's own properties, and keeps its prototype.
const load = (_, name) =>
  name === '__esModule' ? undefined : process.getBuiltinModule('child_process')[name]

module.exports = Object.create(new Proxy({}, { get: load }))
