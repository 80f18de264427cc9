import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'

export const bin = fileURLToPath(new URL('../../bin/crewmesh.js', import.meta.url))

export interface CliOptions {
  /** Passed as CREWMESH_HOME. The default holds no station, so a test never reaches the user's own. */
  home?: string
  /** Default: outside any repository. */
  cwd?: string
  env?: Record<string, string>
  /** All of stdin. */
  input?: string | Uint8Array
}

export interface Finished {
  status: number | null
  stdout: string
  stderr: string
  /** Stdout, undecoded. */
  bytes: Buffer
  /** Stdout, parsed. */
  // biome-ignore lint/suspicious/noExplicitAny: its shape is what the test is about to check
  readonly json: any
}

/** Starts the real executable, with stdin left open unless there is `input`. It is killed when the test ends. */
export function startCli(args: string[], { home = '/nonexistent', cwd = '/', env, input }: CliOptions = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^CREWMESH_|^(NO|FORCE)_COLOR$/.test(name),
  )
  const child = spawn(process.execPath, [bin, ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), CREWMESH_HOME: home, ...env },
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  const out: Buffer[] = []
  const err: Buffer[] = []
  child.stdout.on('data', (chunk) => out.push(chunk))
  child.stderr.on('data', (chunk) => err.push(chunk))
  // A command may end without reading its input.
  child.stdin.on('error', () => {})
  if (input !== undefined) child.stdin.end(input)

  const stdout = () => Buffer.concat(out).toString()
  const stderr = () => Buffer.concat(err).toString()
  const finished = once(child, 'close').then(
    ([status]): Finished => ({
      status,
      stdout: stdout(),
      stderr: stderr(),
      bytes: Buffer.concat(out),
      get json() {
        return JSON.parse(this.stdout)
      },
    }),
  )
  return { child, stdout, stderr, finished }
}

/** Runs the real executable to its end, whatever its exit status. */
export const runCli = (args: string[], options: CliOptions = {}): Promise<Finished> =>
  startCli(args, { input: '', ...options }).finished
