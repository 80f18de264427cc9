// Stands in for node:child_process in the bundle. Commander loads that at once, which takes milliseconds that only
// the commands that start a process should pay. The proxy is a prototype so that it survives the bundler's copying.
const load = (_, name) =>
  name === '__esModule' ? undefined : process.getBuiltinModule('child_process')[name]

module.exports = Object.create(new Proxy({}, { get: load }))
