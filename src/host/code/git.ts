import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { open } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import { CrewError, codeOf } from '../../base/errors.ts'
import type { GitPath } from './paths.ts'

/** Git ran, and exited with a failure. */
export class GitError extends CrewError {
  readonly stderr: string

  constructor(command: string, stderr: string) {
    super('git-failed', `git ${command} failed: ${stderr || 'it gave no reason'}`)
    this.stderr = stderr
  }
}

/** For `.catch`, where a failure of git is an answer rather than an error. */
export function unlessGitFailed(error: unknown): undefined {
  if (error instanceof GitError) return undefined
  throw error
}

interface Streams {
  input?: string | Buffer
  inputFile?: string
  outputFile?: string
}

type Environment = Record<string, string>

/** Stops git from running hooks, monitors or maintenance, and from writing files beside the given index. */
const config = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.safecrlf=false',
  'core.ignoreStat=false',
  'index.sparse=false',
  'gc.auto=0',
  'maintenance.auto=false',
]

const isolatedConfig = [
  'core.excludesFile=/dev/null',
  'core.attributesFile=/dev/null',
  // A checkout's commit graph, seen through borrowed objects, knows parents that the store lacks.
  'core.commitGraph=false',
  'core.fsync=loose-object',
  'core.fsyncMethod=batch',
]

/**
 * The variables that git inherits. Of the GIT_ ones, only those that locate git and its configuration are
 * passed on, because any other could redirect a command.
 */
const inheritable = /^(?!GIT_)|^GIT_(EXEC_PATH|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/

/** The git program, bound to a folder and an environment. */
export class Git {
  readonly folder: string
  readonly #config: string[]
  readonly #environment: Environment

  private constructor(folder: string, config: string[], environment: Environment) {
    this.folder = folder
    this.#config = config
    this.#environment = environment
  }

  /** A git with the user's configuration, so that ignore rules and line endings are what the user expects. */
  static asUser(folder: string): Git {
    return new Git(folder, config, {})
  }

  /** A git with no user or system configuration, so that a snapshot's attributes cannot run a filter. */
  static isolated(folder: string): Git {
    return new Git(folder, [...config, ...isolatedConfig], {
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_ATTR_NOSYSTEM: '1',
    })
  }

  with(environment: Environment, folder = this.folder): Git {
    return new Git(folder, this.#config, { ...this.#environment, ...environment })
  }

  async run(args: string[], streams: Streams = {}): Promise<Buffer> {
    const source = streams.inputFile === undefined ? undefined : await open(streams.inputFile)
    try {
      const target = streams.outputFile === undefined ? undefined : await open(streams.outputFile, 'w', 0o600)
      return await this.#spawn(args, streams.input, source?.fd, target?.fd).finally(() => target?.close())
    } finally {
      await source?.close()
    }
  }

  /** The output without its final newline. */
  async text(args: string[], streams?: Streams): Promise<string> {
    return (await this.run(args, streams)).toString().replace(/\n$/, '')
  }

  /** The fields of `-z` output, byte for byte. */
  async fields(args: string[]): Promise<GitPath[]> {
    return (await this.run(args)).toString('latin1').split('\0').slice(0, -1)
  }

  /** Passes fields to a `-z` command, unless there are none. */
  async feed(args: string[], fields: GitPath[]): Promise<void> {
    if (fields.length > 0) await this.run(args, { input: Buffer.from(`${fields.join('\0')}\0`, 'latin1') })
  }

  async #spawn(args: string[], input?: string | Buffer, source?: number, target?: number): Promise<Buffer> {
    const options = ['-C', this.folder, ...this.#config.flatMap((option) => ['-c', option])]
    const child = spawn('git', [...options, ...args], {
      stdio: [source ?? (input === undefined ? 'ignore' : 'pipe'), target ?? 'pipe', 'pipe'],
      env: {
        ...Object.fromEntries(Object.entries(process.env).filter(([name]) => inheritable.test(name))),
        LC_ALL: 'C',
        GIT_OPTIONAL_LOCKS: '0',
        GIT_NO_REPLACE_OBJECTS: '1',
        GIT_TERMINAL_PROMPT: '0',
        ...this.#environment,
      },
    })
    // When git stops reading early, its exit status tells more than the broken pipe.
    child.stdin?.on('error', () => {}).end(input)
    const [[status], stdout, stderr] = await Promise.all([
      once(child, 'close'),
      child.stdout ? buffer(child.stdout) : Buffer.alloc(0),
      child.stderr ? buffer(child.stderr) : '',
    ]).catch((cause) => {
      if (codeOf(cause) !== 'ENOENT') throw cause
      throw new CrewError('git-missing', 'git is not on the PATH. Install it, then try again.', { cause })
    })
    if (status !== 0) throw new GitError(args[0] ?? '', stderr.toString().trim())
    return stdout
  }
}
