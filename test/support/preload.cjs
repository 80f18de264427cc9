// Loaded into a station by a test, to set its clock wrong, to break a view or to measure it.
const { writeFileSync } = require('node:fs')

const skewMs = Number(process.env.TEST_SKEW_MS ?? 0)
const { now } = Date
Date.now = () => now() + skewMs

// The views keep their unsaved rows in a Map, so this makes the view that writes such a row throw.
const failingRow = process.env.TEST_FAILING_ROW
if (failingRow) {
  const { set } = Map.prototype
  Map.prototype.set = function (key, value) {
    if (typeof key === 'string' && key.startsWith(failingRow)) throw new Error('a planted fault')
    return set.call(this, key, value)
  }
}

if (process.env.TEST_HEAP_FILE)
  process.on('SIGUSR2', () => {
    require('node:v8').setFlagsFromString('--expose-gc')
    const collect = require('node:vm').runInNewContext('gc')
    collect()
    collect()
    writeFileSync(process.env.TEST_HEAP_FILE, `${process.memoryUsage().heapUsed}`)
  })
