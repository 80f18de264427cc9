import { access, constants, mkdir, readFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser'
import writeFileAtomic from 'write-file-atomic'
import { CrewError, codeOf, messageOf } from '../../base/errors.ts'
import { withoutEntry } from './without-entry.ts'

const byteOrderMark = '\ufeff'

/** Somebody else's JSON file, edited in place so that its comments, order and line ends stay. */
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

  /** Undefined if it is not there. Throws if the file is malformed, or what should hold it is not an object. */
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
    // The parser's objects have no prototype, and would equal none of ours.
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
    // The editor changes the first of two equal keys, and clients read the last.
    if (!isDeepStrictEqual(this.get(at), value))
      throw refusal(this.path, `a key of ${at.join('.')} is there twice`)
  }

  /** Also removes whatever held only this. */
  remove(at: JSONPath): void {
    if (at.length === 0 || this.get(at) === undefined) return
    this.#text = withoutEntry(this.#text, at)
    const holder = at.slice(0, -1)
    if (Object.keys(this.get(holder) ?? {}).length === 0) this.remove(holder)
  }

  /** Replacing a file would get round its being read-only. */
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
