import { access, constants, mkdir, readFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser'
import writeFileAtomic from 'write-file-atomic'
import { CrewError, codeOf, messageOf } from '../../base/errors.ts'
import { withoutEntry } from './without-entry.ts'

const byteOrderMark = '\ufeff'

/** Another program's JSON file, edited in place so that its comments, order and line endings are kept. */
export class SettingsFile {
  readonly path: string
  readonly #mark: string
  readonly #before: string
  #text: string

  private constructor(path: string, content: string) {
    this.path = path
    this.#mark = content.startsWith(byteOrderMark) ? byteOrderMark : ''
    this.#before = content.slice(this.#mark.length).replace(/^\s*$/, '{}\n')
    this.#text = this.#before
  }

  static async open(path: string): Promise<SettingsFile> {
    const content = await readFile(path)
      .then((bytes) => new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes))
      .catch((error) => {
        if (codeOf(error) === 'ENOENT') return ''
        throw refusal(path, error instanceof TypeError ? 'it is not UTF-8 text' : messageOf(error))
      })
    return new SettingsFile(path, content)
  }

  get hasChanged(): boolean {
    return this.#text !== this.#before
  }

  /** The value at a path, or undefined. Throws if the file is malformed or a parent has the wrong type. */
  get(at: JSONPath): unknown {
    const errors: ParseError[] = []
    let value: unknown = parse(this.#text, errors)
    const [first] = errors
    if (first) {
      const line = this.#text.slice(0, first.offset).split('\n').length
      throw refusal(this.path, `line ${line} is not JSON (${printParseErrorCode(first.error)})`)
    }
    for (const [depth, step] of at.entries()) {
      if (value === undefined) break
      if (typeof value !== 'object' || value === null || Array.isArray(value) !== (typeof step === 'number'))
        throw refusal(this.path, `${at.slice(0, depth).join('.') || 'its content'} is not an object`)
      value = Reflect.get(value, step)
    }
    // The parser's objects have no prototype, so they are cloned to compare equal with ordinary objects.
    return structuredClone(value)
  }

  list(at: JSONPath): unknown[] {
    const value = this.get(at)
    if (value === undefined || Array.isArray(value)) return value ?? []
    throw refusal(this.path, `${at.join('.')} is not a list`)
  }

  set(at: JSONPath, value: unknown): void {
    if (isDeepStrictEqual(this.get(at), value)) return
    const indent = this.#text.match(/^([ \t]+)"/m)?.[1] ?? '  '
    const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length }
    this.#text = applyEdits(this.#text, modify(this.#text, at, value, { formattingOptions }))
    // With a duplicate key, jsonc-parser edits the first and clients read the last, so the edit would be
    // lost.
    if (!isDeepStrictEqual(this.get(at), value))
      throw refusal(this.path, `a key of ${at.join('.')} is there twice`)
  }

  /** Removes an entry, and any object or list that this leaves empty. */
  remove(at: JSONPath): void {
    if (at.length === 0 || this.get(at) === undefined) return
    this.#text = withoutEntry(this.#text, at)
    const holder = at.slice(0, -1)
    if (Object.keys(this.get(holder) ?? {}).length === 0) this.remove(holder)
  }

  /** Throws if the file is read-only. `save` replaces the file by renaming, which would ignore that mode. */
  async requireWritable(): Promise<void> {
    await access(this.path, constants.W_OK).catch((error) => {
      if (codeOf(error) !== 'ENOENT') throw refusal(this.path, 'it is read-only')
    })
  }

  /** Keeps the file's mode, and writes through a symbolic link. */
  async save(): Promise<void> {
    await mkdir(dirname(this.path), { recursive: true })
    await writeFileAtomic(this.path, this.#mark + this.#text)
  }
}

const refusal = (path: string, cause: string) =>
  new CrewError(
    'bad-file',
    `Cannot edit ${path}: ${cause}. Nothing was changed. Mend it, and run this again.`,
  )
