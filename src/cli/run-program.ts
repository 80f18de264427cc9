import { execFile } from 'node:child_process'
import { codeOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'

/** Runs one of the system's programs, without a shell, and resolves with what it printed. */
export function runProgram(program: string, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { timeout: limits.clientCommandMs }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout.trim())
      const why = codeOf(error) === 'ENOENT' ? `${program} is not on the PATH` : stderr.trim()
      reject(new Error(why || error.message.trim()))
    })
  })
}
