import { appendFileSync, renameSync, statSync } from 'node:fs'
import { limits } from '../../base/limits.ts'

export type Say = (text: string) => void

/** Writes the station's diagnostic log. Writes are synchronous, so that the last line survives a crash. */
export function logFile(path: string, rotateAtBytes: number = limits.logFileBytes): Say {
  return (text) => {
    // Control characters are replaced, because some of the text comes from peers and is read in terminals.
    const line = `${new Date().toISOString()} ${text.replaceAll('\n', '\n  ').replace(/[^\P{Cc}\n]/gu, '\uFFFD')}\n`
    try {
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) >= rotateAtBytes)
        renameSync(path, `${path}.1`)
      appendFileSync(path, line, { mode: 0o600 })
    } catch {
      // A failure to log, as on a full disk, must not stop the station, and cannot be reported anywhere.
    }
  }
}
