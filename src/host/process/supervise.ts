import { type ChildProcess, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { closeSync, existsSync } from 'node:fs'
import type { Readable, Writable } from 'node:stream'
import { CrewError, codeOf, messageOf } from '../../base/errors.ts'
import { endProcessTree } from './end-process-tree.ts'
import { bufferedOutput } from './output.ts'
import { openPipes, type Pipes } from './pipes.ts'
import { processTable } from './process-table.ts'
import { markVariable, ProcessTree } from './process-tree.ts'
import { startWatchdog } from './watchdog.ts'

export interface Supervised {
  pid: number
  /** Writing to a program that has stopped reading is harmless. */
  stdin: Writable
  stdout: Readable
  stderr: Readable
  /**
   * Resolves once the program has exited and any descendants that it left behind have been ended. Output that
   * was already written can still be read to its end.
   */
  ended: Promise<{ code: number | null; signal: NodeJS.Signals | null }>
  /**
   * Sends SIGTERM to the whole process tree, and SIGKILL after a grace period. Resolves once every process is
   * gone. It may be called more than once.
   */
  stop(): Promise<void>
}

interface SpawnContext {
  cwd: string
  env: Record<string, string>
  /** A command line, such as a sandbox's, that is given the program and its arguments to run. */
  wrapper?: string | undefined
}

interface Invocation extends SpawnContext {
  program: string
  args: string[]
}

/** Runs a program so that nothing it starts outlives it, or outlives this process. */
export function supervise(options: Invocation): Promise<Supervised> {
  return start(wrapped(options))
}

const wrapped = ({ wrapper, program, args, ...context }: Invocation): Invocation =>
  wrapper
    ? { ...context, program: '/bin/sh', args: ['-c', `exec ${wrapper} "$@"`, 'sh', program, ...args] }
    : { ...context, program, args }

/** Runs a command line, with stderr merged into stdout in the order it was written. */
export async function superviseShell({
  command,
  cwd,
  env,
  wrapper = '',
}: SpawnContext & { command: string }): Promise<Supervised> {
  // The outer shell redirects first, so that even a syntax error in the command reaches stdout.
  const args = ['-c', `exec 2>&1; exec ${wrapper} /bin/sh -c -- "$1"`, 'sh', command]
  const pipes = await openPipes()
  try {
    return await start({ program: '/bin/sh', args, cwd, env }, pipes)
  } catch (error) {
    pipes?.stdin.destroy()
    pipes?.stdout.destroy()
    throw error
  } finally {
    for (const descriptor of Object.values(pipes?.theirs ?? {})) closeSync(descriptor)
  }
}

async function start(invocation: Invocation, pipes?: Pipes): Promise<Supervised> {
  const mark = randomUUID()
  // The watchdog comes first, so that the program is never unwatched.
  const watchdog = await startWatchdog(mark).catch((error) => cannotStart(invocation, error))
  const child = await launch(invocation, mark, pipes).catch((error) => {
    watchdog.dismiss()
    return cannotStart(invocation, error)
  })
  const { pid } = child
  const tree = processTable(pid).then(([running]) => {
    const leader = { pid, started: running?.started ?? 0 }
    watchdog.follow(leader)
    return new ProcessTree(processTable, mark, leader)
  })

  const stdin = pipes?.stdin ?? (child.stdin as Writable)
  stdin.on('error', () => {})
  const exited = new Promise<Awaited<Supervised['ended']>>((resolve) =>
    child.once('exit', (code, signal) => resolve({ code, signal })),
  )
  const stopRequest = Promise.withResolvers<void>()
  const ended = Promise.all([tree, Promise.race([exited, stopRequest.promise])])
    .then(([members]) => endProcessTree(members))
    .then(() => exited)
    .finally(() => stdin.destroy())
  // If the process table cannot be read here, say for lack of descriptors, the watchdog ends the tree.
  ended.then(watchdog.dismiss, watchdog.trigger)

  return {
    pid,
    stdin,
    stdout: bufferedOutput(pipes?.stdout ?? child.stdout, ended),
    stderr: bufferedOutput(child.stderr, ended),
    ended,
    async stop() {
      stopRequest.resolve()
      await ended
    },
  }
}

async function launch({ program, args, cwd, env }: Invocation, mark: string, pipes?: Pipes) {
  const child = spawn(program, args, {
    cwd,
    env: { ...env, [markVariable]: mark },
    // Makes the program the leader of a new session, which its descendants inherit.
    detached: true,
    stdio: pipes ? [pipes.theirs.input, pipes.theirs.output, 'ignore'] : 'pipe',
  })
  await once(child, 'spawn')
  return child as ChildProcess & { pid: number }
}

function cannotStart({ program, cwd }: Invocation, cause: unknown): never {
  const reasons: Record<string, string> = {
    // The system gives the same answer for a missing program and a missing folder.
    ENOENT: existsSync(cwd) ? 'it was not found. Install it, or give its full path' : `${cwd} does not exist`,
    EACCES: 'permission was denied. Check that it is an executable file',
  }
  const reason = reasons[codeOf(cause) ?? ''] ?? messageOf(cause)
  throw new CrewError('missing-program', `Cannot start ${program}: ${reason}.`, { cause })
}
