/** What any runtime is given to carry out one assignment. */
export interface Job {
  cwd: string
  env: Record<string, string>
  wrapper: string | undefined
  /** Adds to the report. Throws if the report cannot take it. */
  report(chunk: Uint8Array): void
  /** Aborted, with the reason, when the work must stop. */
  signal: AbortSignal
}

export interface Result {
  /** Undefined if the work was done, and otherwise why it was not. */
  failure?: string
  verdict?: { pass: boolean; reason: string }
}
