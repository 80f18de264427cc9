import { once } from 'node:events'
import { rm } from 'node:fs/promises'
import { createServer, type Socket } from 'node:net'
import { readLines } from '../../base/rpc.ts'
import type { Window } from '../guest.ts'
import { hookSocket } from './hook-socket.ts'
import { Announcer } from './mail-notifier.ts'

/** A hook sends `wait` or `look`, and gets a notice or nothing. Returns a function that stops this. */
export async function answerHooks(window: Window, home: string): Promise<() => void> {
  const announcer = new Announcer(window)
  let waiting: Socket | undefined
  const tell = (hook: Socket | undefined, notice: string) => {
    if (!hook?.writable) return false
    hook.end(notice)
    return true
  }
  const tellWaiting = () => void announcer.announce((notice) => tell(waiting, notice))

  const server = createServer((hook) => {
    hook.on('error', () => {})
    readLines(hook, (request) => {
      if (request !== 'wait')
        return void announcer.announce((notice) => tell(hook, notice)).then(() => hook.end())
      // Every turn starts another, and one is enough.
      waiting?.end()
      waiting = hook
      tellWaiting()
    })
  })
  const path = await hookSocket(home)
  await rm(path, { force: true })
  await once(server.listen(path), 'listening')
  window.on('mail', tellWaiting)
  return () => {
    server.close()
    waiting?.end()
  }
}
