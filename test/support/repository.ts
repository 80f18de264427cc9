import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { temporaryFolder } from './stations.ts'

/** Contents by path. Null removes the path. */
export type Files = Record<string, string | Buffer | null>

export { temporaryFolder }

/** A real git working tree, driven without the configuration of whoever runs the tests. */
export class Repository {
  readonly path: string

  constructor(path: string) {
    this.path = path
  }

  /** A new repository on `main`, in a folder named `project`. With files, they are its first commit. */
  static create(files?: Files, initOptions: string[] = []): Repository {
    const repository = new Repository(join(temporaryFolder(), 'project'))
    mkdirSync(repository.path)
    repository.git('init', '--initial-branch=main', ...initOptions)
    if (files) repository.commit(files)
    return repository
  }

  clone(...options: string[]): Repository {
    const path = join(temporaryFolder(), 'clone')
    this.git('clone', ...options, `file://${this.path}`, path)
    return new Repository(path)
  }

  /** Git's output, without its final newline. Throws if git fails. */
  git(...args: string[]): string {
    const identity = ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.com']
    return execFileSync('git', [...identity, ...args], {
      cwd: this.path,
      env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_OPTIONAL_LOCKS: '0' },
      encoding: 'utf8',
      stdio: 'pipe',
    }).replace(/\n$/, '')
  }

  file(path: string): string {
    return join(this.path, path)
  }

  read(path: string): string {
    return readFileSync(this.file(path), 'utf8')
  }

  write(files: Files): void {
    for (const [path, contents] of Object.entries(files)) {
      if (contents === null) rmSync(this.file(path), { recursive: true })
      else {
        mkdirSync(dirname(this.file(path)), { recursive: true })
        writeFileSync(this.file(path), contents)
      }
    }
  }

  /** Writes the files, commits the whole working tree, and returns the commit's id. */
  commit(files: Files = {}, message = 'Change'): string {
    this.write(files)
    this.git('add', '--all')
    this.git('commit', '--allow-empty', '--message', message)
    return this.git('rev-parse', 'HEAD')
  }

  /** All that crewmesh promises to leave alone, for comparing before and after. */
  state() {
    return {
      index: readFileSync(this.git('rev-parse', '--path-format=absolute', '--git-path', 'index')),
      refs: this.git('for-each-ref'),
      status: this.git('status', '--porcelain=v2', '--branch', '--show-stash'),
    }
  }
}
