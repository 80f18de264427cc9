import type { ErrorCode } from './error-codes.ts'

/** A failure that the caller can act on. The message names the cause and, where there is one, the next step. */
export class CrewError extends Error {
  override readonly name = 'CrewError'
  /** Stable, kebab-case, and safe for scripts to match on. */
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

/** A CrewError that another process sent. Its code is kept even if it is from a release with more of them. */
export const receivedError = (code: string, message: string): CrewError =>
  new CrewError(code as ErrorCode, message)

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The `code` of a CrewError or of a system error such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined
}

/** For the station's log, where a bug must be traceable. */
export function stackOf(error: unknown): string {
  return (error instanceof Error && error.stack) || String(error)
}
