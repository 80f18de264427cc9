export type CommandLine = [program: string, ...args: string[]]

/** What a service manager is to run. */
export interface ServiceSpec {
  /** Added to the service's name, so that each home has its own service. Empty for the default home. */
  suffix: string
  command: CommandLine
  /** The PATH for the station. A manager's own PATH lacks the operator's git and other tools. */
  searchPath: string
}

/** The file and the commands with which one service manager runs a `ServiceSpec`. */
export interface Service {
  file: string
  text: string
  /** Commands that enable the service at login without starting it. They fail if the manager is missing. */
  register: CommandLine[]
  start: CommandLine
  /** Stops the service, and fails if the manager does not know it. */
  unregister: CommandLine
  /** A note for the operator, printed after installing. */
  advice: string
}
