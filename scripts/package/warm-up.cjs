// Runs the command line once, and prints the code that V8 has compiled by the end.
const { script, stamp } = require('../../bin/crewmesh.js')

process.once('beforeExit', () => {
  process.exitCode = 0
  process.stdout.write(Buffer.concat([Buffer.from(stamp), script.createCachedData()]))
})
