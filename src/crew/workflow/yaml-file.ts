import { stripComments } from 'jsonc-parser'
import { isAlias, isMap, isScalar, isSeq, LineCounter, type Node, type Pair, parseDocument } from 'yaml'
import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'

type Schema = z.core.JSONSchema.JSONSchema
type Path = PropertyKey[]

const synonyms: Record<string, string> = {
  id: 'name',
  dependson: 'dependencies',
  needs: 'dependencies',
  after: 'dependencies',
  successcriteria: 'success',
}
const truths: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
}

/** A YAML or JSON file that a person wrote. Its schema gives each type, so `no` and `1.10` can be text. */
export class YamlFile<Shape extends z.ZodType> {
  readonly value: z.output<Shape>
  readonly #name: string
  readonly #counter = new LineCounter()
  readonly #offsets = new Map<string, number>()
  readonly #document: ReturnType<typeof parseDocument>
  #values = 0

  constructor(name: string, content: string, shape: Shape) {
    this.#name = name
    if (Buffer.byteLength(content) > limits.workflowFileBytes)
      throw new CrewError('too-large', `${name} is over ${limits.workflowFileBytes / 1024} KiB. Split it.`)
    const options = { schema: 'failsafe', lineCounter: this.#counter, prettyErrors: false, uniqueKeys: false }
    this.#document = parseDocument(asYaml(content), options)
    const [broken] = this.#document.errors
    if (broken) throw this.#errorAt(broken.pos[0], `${broken.message.replace(/; please use .*/, '')}.`)

    const read = this.#read(this.#document.contents, z.toJSONSchema(shape, { io: 'input' }), []) ?? {}
    const parsed = shape.safeParse(read, {
      error: ({ input }) => (input === undefined ? 'is missing' : undefined),
    })
    if (!parsed.success) {
      const [{ path = [], message = '' } = {}] = parsed.error.issues
      throw this.error(
        path,
        `${String(path.findLast((step) => typeof step === 'string') ?? 'The file')}: ${message}.`,
      )
    }
    this.value = parsed.data
  }

  /** An error that names the line of the value at `path`, or else of the nearest value that contains it. */
  error(path: Path, cause: string): CrewError {
    const offset = this.#offsets.get(path.join('/'))
    return offset === undefined && path.length > 0
      ? this.error(path.slice(0, -1), cause)
      : this.#errorAt(offset ?? 0, cause)
  }

  #errorAt(offset: number, cause: string): CrewError {
    return new CrewError(
      'bad-file',
      `${this.#name}:${Math.max(1, this.#counter.linePos(offset).line)}: ${cause}`,
    )
  }

  #resolve(node: unknown, path: Path): unknown {
    if (++this.#values > limits.workflowFileValues) throw this.error(path, 'The file holds too many values.')
    if (!isAlias(node)) return node
    const anchored = node.resolve(this.#document)
    if (anchored) return anchored
    throw this.#errorAt(
      offsetOf(node),
      `*${node.source} names no anchor. Put a glob that starts with * in quotes.`,
    )
  }

  #read(written: unknown, schema: Schema, path: Path): unknown {
    const node = this.#resolve(written, path)
    if (!node || (isScalar(node) && node.type === 'PLAIN' && /^(?:null|~|)$/i.test(String(node.value ?? ''))))
      return undefined
    if (!this.#offsets.has(path.join('/'))) this.#offsets.set(path.join('/'), offsetOf(written))
    if (schema.type === 'array') return this.#list(node, schema.items as Schema, path)
    if (schema.type === 'object') return this.#fields(node, schema, path)
    if (isSeq(node) && !schema.pattern && node.items.every(isScalar))
      return node.items.map(({ value }) => `- ${value}`).join('\n')
    if (!isScalar(node))
      throw this.error(path, `${String(path.at(-1))} must be plain text. Put text that holds ": " in quotes.`)
    const text = String(node.value).trim()
    if (schema.type === 'boolean') return truths[text.toLowerCase()] ?? text
    if (schema.type === 'integer') return /^\d+$/.test(text) ? Number(text) : text
    return schema.enum || schema.pattern ? text.toLowerCase() : text
  }

  /**
   * Reads a list. A single item may stand for a list of one, and named items may be written as a map by name.
   */
  #list(node: unknown, schema: Schema, path: Path): unknown[] {
    if (isMap(node) && schema.properties?.name) {
      return node.items.map(({ key, value }, index) => {
        this.#offsets.set([...path, index].join('/'), offsetOf(key))
        if (isScalar(value) && value.value)
          throw this.error([...path, index], `${key} must be followed by fields, not by text.`)
        return { name: String(key).toLowerCase(), ...(this.#read(value, schema, [...path, index]) as object) }
      })
    }
    return (isSeq(node) ? node.items : [node]).map((item, index) =>
      this.#read(item, schema, [...path, index]),
    )
  }

  #fields(node: unknown, { properties = {} }: Schema, path: Path): object {
    if (isScalar(node) && properties.name) return { name: String(node.value).trim().toLowerCase() }
    const known = Object.keys(properties).join(', ')
    if (!isMap(node)) throw this.error(path, `Expected fields here: ${known}.`)
    const inherited = node.items
      .filter(isMerge)
      .flatMap(({ value }) => (isSeq(value) ? value.items.toReversed() : [value]))
    const fields: Record<string, unknown> = {}
    for (const { key, value } of node.items.filter(
      (pair) => !isMerge(pair) && String(pair.key) !== '$schema',
    )) {
      const typed = String(key)
        .toLowerCase()
        .replace(/[-_\s]/g, '')
      const field = [typed, synonyms[typed] ?? ''].find((one) => Object.hasOwn(properties, one))
      if (!field) throw this.#errorAt(offsetOf(key), `There is no field "${key}". There are: ${known}.`)
      if (Object.hasOwn(fields, field)) throw this.#errorAt(offsetOf(key), `${field} is given twice.`)
      this.#offsets.set([...path, field].join('/'), offsetOf(key))
      fields[field] = this.#read(value, properties[field] as Schema, [...path, field])
    }
    return Object.assign({}, ...inherited.map((base) => this.#inherit(base, node, properties, path)), fields)
  }

  #inherit(base: unknown, heir: Node, properties: Schema['properties'], path: Path): object {
    const node = this.#resolve(base, path)
    // An anchored node must end before the alias that merges it, which rules out a cycle.
    if (((node as Node).range?.[1] ?? 0) > offsetOf(heir) && isAlias(base))
      throw this.error(path, 'An anchor refers to itself.')
    return this.#fields(node, { properties: properties ?? {} }, path)
  }
}

const offsetOf = (node: unknown) => (node as Node | null)?.range?.[0] ?? 0
const isMerge = ({ key }: Pair) => String(key) === '<<'

/** Undoes what editors and chat windows do to a file, keeping every line where it was. */
function asYaml(content: string): string {
  const text = content
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')
    .replace(
      /^\s*```\w*(?=\n)([\s\S]*)\n```\s*$/,
      (whole, inside) => `${whole.slice(0, whole.indexOf('`'))}${inside}\n`,
    )
    .replace(/^[ \u00a0]*(?:-\u00a0)?(?:[\w -]+:\u00a0)?/gm, (start) => start.replaceAll('\u00a0', ' '))
  return /^\s*(?:\{|\/[/*])/.test(text) ? stripComments(text, ' ').replace(/^\t+/gm, ' ') : text
}
