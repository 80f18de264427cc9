// What a process has used. Only Linux tells, so elsewhere these figures are NaN.
import { existsSync, readFileSync } from 'node:fs'

export function usageOf(pid: number) {
  const figure = (name: string, pattern: RegExp) => {
    const file = `/proc/${pid}/${name}`
    return Number(existsSync(file) ? pattern.exec(readFileSync(file, 'utf8'))?.[1] : undefined)
  }
  const [userTicks, systemTicks] = [/\) (?:\S+ ){11}(\d+)/, /\) (?:\S+ ){12}(\d+)/]
  return {
    cpuMs: (figure('stat', userTicks) + figure('stat', systemTicks)) * 10,
    /** To sockets and files alike. */
    writtenBytes: figure('io', /wchar: (\d+)/),
    residentMb: (figure('status', /VmRSS:\s+(\d+)/) * 1024) / 1e6,
    peakResidentMb: (figure('status', /VmHWM:\s+(\d+)/) * 1024) / 1e6,
  }
}
