import { appendFileSync, renameSync, statSync } from 'node:fs'
import { limits } from '../../base/limits.ts'

export type Say = (text: string) => void

/** The station's own log. Synchronous, so that its last line survives a crash. */
export function logFile(path: string, rotateAtBytes: number = limits.logFileBytes): Say {
  return (text) => {
    // Peers have a hand in some of what is logged, and people read this file in terminals.
    const line = `${new Date().toISOString()} ${text.replaceAll('\n', '\n  ').replace(/[^\P{Cc}\n]/gu, '\uFFFD')}\n`
    try {
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) >= rotateAtBytes)
        renameSync(path, `${path}.1`)
      appendFileSync(path, line, { mode: 0o600 })
    } catch {
      // A full disk must not stop the station through its log, and there is nowhere left to say so.
    }
  }
}
