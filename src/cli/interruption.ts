import { CrewError } from '../base/errors.ts'

/**
 * Waits for work that the station carries on with regardless. Ctrl-C ends only the wait, with an error that
 * names the command for resuming it.
 */
export async function unlessInterrupted<Result>(
  wait: () => Promise<Result>,
  resumeWith: string,
): Promise<Result> {
  let onInterrupt = () => {}
  const interrupted = new Promise<never>((_, reject) => {
    const message = `Stopped watching; nothing was cancelled. Resume with \`crewmesh ${resumeWith}\`.`
    onInterrupt = () => reject(new CrewError('interrupted', message))
  })
  process.once('SIGINT', onInterrupt)
  try {
    return await Promise.race([wait(), interrupted])
  } finally {
    process.off('SIGINT', onInterrupt)
  }
}
