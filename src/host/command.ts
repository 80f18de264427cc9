import { constants } from 'node:os'
import type { Job, Result } from './job.ts'
import { superviseShell } from './process/index.ts'

// Exit statuses that mean a program could not run or was interrupted. They are not a verdict on the code.
const couldNotRun = new Map([
  [126, 'a program could not be executed'],
  [127, 'a program was not found'],
  ...(['SIGHUP', 'SIGINT', 'SIGKILL', 'SIGTERM'] as const).map(
    (signal) => [128 + constants.signals[signal], `it was interrupted by ${signal}`] as const,
  ),
])

type Exit = { status: number } | { problem: string }

/** Runs a command line and writes its output to the report. If aborted, rejects with the signal's reason. */
async function runToEnd(
  command: string,
  input: string,
  { cwd, env, wrapper, report, signal }: Job,
): Promise<Exit> {
  signal.throwIfAborted()
  const child = await superviseShell({ command, cwd, env, wrapper })
  const stop = () => void child.stop().catch(() => {})
  signal.addEventListener('abort', stop)
  try {
    signal.throwIfAborted()
    child.stdin.end(input)
    for await (const chunk of child.stdout) report(chunk)
    const ended = await child.ended
    signal.throwIfAborted()
    if (ended.code === null) return { problem: `it was interrupted by ${ended.signal}` }
    const problem = couldNotRun.get(ended.code)
    return problem ? { problem: `${problem} (exit status ${ended.code})` } : { status: ended.code }
  } finally {
    signal.removeEventListener('abort', stop)
    await child.stop()
  }
}

/** Returns why the set-up failed, if it did. */
export async function runSetup(command: string, job: Job): Promise<string | undefined> {
  const exit = await runToEnd(command, '', job)
  if ('problem' in exit) return `The set-up failed: ${exit.problem}.`
  return exit.status === 0 ? undefined : `The set-up failed with exit status ${exit.status}.`
}

/** The command runtime. For a reviewer or tester, the exit status is the verdict. */
export async function runCommand(
  command: string,
  isJudge: boolean,
  briefing: string,
  job: Job,
): Promise<Result> {
  const exit = await runToEnd(command, briefing, job)
  if ('problem' in exit) return { failure: `The command failed: ${exit.problem}.` }
  const account = `The command exited with status ${exit.status}.`
  if (isJudge) return { verdict: { pass: exit.status === 0, reason: account } }
  return exit.status === 0 ? {} : { failure: account }
}
