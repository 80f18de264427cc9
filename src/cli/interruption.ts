import { CrewError } from '../base/errors.ts'

/** Waits for something that goes on without us. Ctrl-C ends only the wait, and says how to take it up again. */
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
