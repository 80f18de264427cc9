// Loaded into a station by a test, to set its clock wrong or to measure it.
const { writeFileSync } = require('node:fs')

const skewMs = Number(process.env.TEST_SKEW_MS ?? 0)
const { now } = Date
Date.now = () => now() + skewMs

if (process.env.TEST_HEAP_FILE)
  process.on('SIGUSR2', () => {
    require('node:v8').setFlagsFromString('--expose-gc')
    const collect = require('node:vm').runInNewContext('gc')
    collect()
    collect()
    writeFileSync(process.env.TEST_HEAP_FILE, `${process.memoryUsage().heapUsed}`)
  })
