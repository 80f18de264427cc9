export type CommandLine = [program: string, ...args: string[]]

/** What a service manager is to run. */
export interface ServiceSpec {
  /** Tells one home's service from another's. Empty for the default home. */
  suffix: string
  command: CommandLine
  /** A manager's own PATH has neither the operator's git nor their tools. */
  searchPath: string
}

/** One job as one manager wants it. */
export interface Service {
  file: string
  text: string
  /** Shows that the manager is there, and has it start the job at each login. The job is not started yet. */
  register: CommandLine[]
  start: CommandLine
  /** Stops the job, and fails if the manager does not know it. */
  unregister: CommandLine
  /** What the operator may still want to do. */
  advice: string
}
