// These scripts run before anything is installed, so they are plain JavaScript and import only from Node.
import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

export const root = fileURLToPath(new URL('../..', import.meta.url))

/**
 * Runs a program in the checkout, and exits if it fails. The program's output goes to stderr, so that it does
 * not mix with what `npm pack` prints.
 */
export function run(program, args, variables = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: root,
    env: { ...process.env, ...variables },
    stdio: ['ignore', process.stderr, process.stderr],
  })
  if (error) throw error
  if (status !== 0) process.exit(status ?? 1)
}
