import { execFile } from 'node:child_process'
import { limits } from '../../base/limits.ts'
import type { GuestSession } from '../guest.ts'
import { MailNotifier } from './mail-notifier.ts'

/** Queues a notice in the Codex thread that last called a tool. Returns a listener for answered calls. */
export function wakeCodex(guest: GuestSession, onError: (error: Error) => void) {
  const notifier = new MailNotifier(guest)
  let thread: string | undefined
  // Each queued notice starts a turn, so no second one is queued until the model has called a tool.
  let isQueued = false

  const queue = (notice: string) => {
    if (thread === undefined || isQueued) return false
    isQueued = true
    const args = ['queue', `--thread=${thread}`, `--message=${notice}`]
    execFile('codex', args, { timeout: limits.clientCommandMs }, (error) => {
      if (!error) return
      isQueued = false
      onError(error)
    }).stdin?.end()
    return true
  }
  guest.on('mail', () => void notifier.notify(queue))

  return ({ threadId }: Record<string, unknown>) => {
    if (typeof threadId === 'string') thread = threadId
    isQueued = false
    void notifier.notify(queue)
  }
}
