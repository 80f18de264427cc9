import { once } from 'node:events'
import { rm } from 'node:fs/promises'
import { createServer, type Socket } from 'node:net'
import { readLines } from '../../base/rpc.ts'
import type { GuestSession } from '../guest.ts'
import { hookSocket } from './hook-socket.ts'
import { MailNotifier } from './mail-notifier.ts'

/**
 * Listens for hooks. A hook sends `wait` or `look`, and gets a notice or nothing. Returns a function that
 * stops listening.
 */
export async function answerHooks(guest: GuestSession, home: string): Promise<() => void> {
  const notifier = new MailNotifier(guest)
  let waiting: Socket | undefined
  const deliver = (hook: Socket | undefined, notice: string) => {
    if (!hook?.writable) return false
    hook.end(notice)
    return true
  }
  const notifyWaiting = () => void notifier.notify((notice) => deliver(waiting, notice))

  const server = createServer((hook) => {
    hook.on('error', () => {})
    readLines(hook, (request) => {
      if (request !== 'wait')
        return void notifier.notify((notice) => deliver(hook, notice)).then(() => hook.end())
      // Every turn starts another waiting hook and one is enough, so the earlier hook is ended.
      waiting?.end()
      waiting = hook
      notifyWaiting()
    })
  })
  const path = await hookSocket(home)
  await rm(path, { force: true })
  await once(server.listen(path), 'listening')
  guest.on('mail', notifyWaiting)
  return () => {
    server.close()
    waiting?.end()
  }
}
