import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    // Suites that need a network namespace have their own commands, which name them.
    include: [process.env.SUITE ? `test/${process.env.SUITE}/*.suite.ts` : 'test/**/*.test.ts'],
    setupFiles: ['src/base/polyfill.ts'],
    // A test file may run several real stations, so each worker is left more than one core where there are any.
    maxWorkers: Math.max(2, Math.floor(availableParallelism() / 2)),
    // Only a failing test waits this long, and a busy machine should not make one.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
})
