import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { root } from './package/checkout.js'

/** The exit status that tells .ci/run that a suite could not be run here. */
export const skipped = 77

export function skip(why: string): never {
  console.error(`NOT RUN: ${why}`)
  process.exit(skipped)
}

// With process ids of its own too, so that no daemon that a program starts outlives the suite.
const isolation = ['-rn', '--pid', '--fork', '--mount-proc', '--kill-child']

export const isInstalled = (program: string) =>
  spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0

export function requireNamespaces(...programs: string[]): void {
  const missing = ['unshare', 'ip', ...programs].filter((program) => !isInstalled(program))
  if (missing.length > 0) skip(`this suite needs ${missing.join(' and ')}.`)
  if (spawnSync('unshare', [...isolation, 'true']).status !== 0)
    skip('network namespaces are not allowed here.')
}

/** Runs a suite in a network namespace that has only loopback, with a fresh HOME and no other variables. */
export function runSuite(suite: string, { node = process.execPath, path = [] as string[] } = {}): never {
  const home = mkdtempSync(join(tmpdir(), 'crewmesh-home-'))
  const PATH = [...path, join(node, '..'), '/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin'].join(':')
  const vitest = [node, join(root, 'node_modules/vitest/vitest.mjs'), 'run', ...process.argv.slice(2)]
  const { status } = spawnSync(
    'unshare',
    [...isolation, 'sh', '-c', 'ip link set lo up && "$@"; exit', 'sh', ...vitest],
    {
      cwd: root,
      stdio: 'inherit',
      env: { PATH, HOME: home, SUITE: suite, NO_COLOR: process.env.NO_COLOR },
    },
  )
  rmSync(home, { recursive: true, force: true })
  process.exit(status ?? 1)
}
