import { Lexer, type Token, type Tokens } from 'marked'
import { CrewError, messageOf } from '../../base/errors.ts'

/** A memory as a file holds it. */
export interface Portable {
  text: string
  priority: number
  pinned: boolean
  type: string
  /** The project's name, which is all that a file written by hand needs. */
  project: string | null
  projectId: string | null
}

export const usualTraits = { priority: 5, pinned: false, type: 'note', project: null, projectId: null }

export const toJsonLines = (memories: Portable[]): string =>
  memories.map((memory) => `${JSON.stringify(memory)}\n`).join('')

/**
 * Writes each memory as a list item. Traits that differ from the defaults go in an HTML comment, which a
 * rendered page does not show.
 */
export function toMarkdown(title: string, memories: Portable[]): string {
  const items = memories.map(({ text, ...traits }) => {
    const unusual = Object.entries(traits).filter(
      ([key, value]) => value !== usualTraits[key as keyof typeof traits],
    )
    // Text that ends like a traits comment gets a real one after it. `>` is escaped so that a project's name
    // cannot close the comment.
    const needsComment = unusual.length > 0 || traitsComment.test(text.trim())
    const comment = `\n<!-- ${JSON.stringify(Object.fromEntries(unusual)).replaceAll('>', '\\u003e')} -->`
    // Markdown reads a line of only dashes as a horizontal rule, so such text gets another bullet.
    const bullet = /^-[- \t]*(?:\n|$)/.test(text.trim()) ? '+' : '-'
    return `${bullet} ${`${text.trim()}${needsComment ? comment : ''}`.replace(/\n(?!\n)/g, '\n  ')}\n`
  })
  return `# ${title}\n\n${items.join('')}`
}

const traitsComment = /\s*<!-- (\{[^>\n]*\}) -->$/

/** Parses JSON, JSON Lines or Markdown into unvalidated memories, each with the line on which it starts. */
export function readMemoryFile(content: string): { line: number; fields: unknown }[] {
  const text = content.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n')
  if (/^\s*\[\s*[{\]]/.test(text)) return [parseJson(text, 1)].flat().map((fields) => ({ line: 1, fields }))
  const rows = text
    .split('\n')
    .map((row, index) => ({ row: row.trim(), line: index + 1 }))
    .filter(({ row }) => !/^(?:$|#|\/\/|```)/.test(row))
  if (!rows[0]?.row.startsWith('{'))
    return readMarkdown(text.replace(/^(\s*(?:[-*+]|\d+[.)]|#+))\u00a0/gm, '$1 '))
  return rows.map(({ row, line }) => ({ line, fields: parseJson(row, line) }))
}

export const badLine = (line: number, cause: string) =>
  new CrewError('bad-file', `Line ${line}: ${cause} Nothing was imported.`)

function parseJson(text: string, line: number): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    throw badLine(line, `${messageOf(error)}.`)
  }
}

/**
 * Each list item or paragraph is a memory, prefixed with its subheading. A code block joins the memory before
 * it.
 */
function readMarkdown(file: string): { line: number; fields: unknown }[] {
  const body = file.replace(/^---\n[\w-]+:[\s\S]*?\n---(?=\n|$)/, (frontMatter) =>
    frontMatter.replace(/.+/g, ''),
  )
  const found: { line: number; text: string }[] = []
  let line = 1
  let heading = ''
  let open: { text: string } | undefined
  const begin = (text: string, at: number) => {
    const memory = { line: at, text: heading + text.trim() }
    if (text.trim()) found.push(memory)
    return memory
  }
  for (const token of Lexer.lex(body) as Token[]) {
    if (token.type === 'heading') {
      heading = token.depth > 1 ? `${token.text}: ` : ''
      open = undefined
    } else if (token.type === 'list') {
      let at = line
      for (const { raw } of (token as Tokens.List).items) {
        open = begin(itemText(raw), at)
        at += lineCount(raw)
      }
    } else if (open && (token.type === 'code' || traitsComment.exec(token.raw.trim())?.index === 0)) {
      open.text += `\n\n${token.raw.trimEnd()}`
    } else if (token.type !== 'hr' && !/^\s*(?:<!--[\s\S]*-->\s*)?$/.test(token.raw)) {
      open = begin(token.raw, line)
    }
    line += lineCount(token.raw)
  }
  return found.map(({ line, text }) => {
    const traits = parseJson(traitsComment.exec(text)?.[1] ?? '{}', line) as object
    return { line, fields: { ...traits, text: text.replace(traitsComment, '') } }
  })
}

const lineCount = (text: string) => text.split('\n').length - 1

function itemText(raw: string): string {
  const marker = /^\s*(?:[-*+]|\d+[.)])[ \t]{0,4}/.exec(raw)?.[0] ?? ''
  return raw.slice(marker.length).replace(new RegExp(`\\n(?:\\t| {0,${marker.length}})`, 'g'), '\n')
}
