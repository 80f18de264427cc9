import { fork } from 'node:child_process'
import { nextMessage, withScratch } from './scratch.ts'

/** One libp2p stream between two processes, with nothing hashed or stored. */
export const mebibytesPerSecond = (mebibytes: number) =>
  withScratch(async ({ own }) => {
    const start = (...args: string[]) => own(fork(new URL('noise-end.ts', import.meta.url), args))
    const address = await nextMessage<string>(start(String(mebibytes)))
    return mebibytes / ((await nextMessage<number>(start(String(mebibytes), address))) / 1000)
  })
