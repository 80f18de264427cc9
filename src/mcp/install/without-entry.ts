import { findNodeAtLocation, type JSONPath, parseTree } from 'jsonc-parser'

const comments = /\/\/.*|\/\*[\s\S]*?\*\//g

/**
 * Cuts one entry and its comma out of valid JSON. Removing it with jsonc-parser's `modify` would delete
 * neighbouring comments too.
 */
export function withoutEntry(text: string, at: JSONPath): string {
  const root = parseTree(text)
  const value = root && findNodeAtLocation(root, at)
  const entry = value?.parent?.type === 'property' ? value.parent : value
  const holder = entry?.parent
  if (!entry || !holder?.children) return text

  const index = holder.children.indexOf(entry)
  const [previous, next] = [holder.children[index - 1], holder.children[index + 1]]
  const start = previous ? previous.offset + previous.length : holder.offset + 1
  const end = next ? next.offset : holder.offset + holder.length - 1
  const before = text.slice(start, entry.offset)
  const after = text.slice(entry.offset + entry.length, end)
  const [head, tail] = next ? [before, withoutComma(after)] : [withoutComma(before), after]
  // The line ending before the entry may end a line comment, so it is trimmed only if another follows.
  const gap = /^[ \t]*\r?\n/.test(tail) ? head.trimEnd() + tail : head + tail
  return text.slice(0, start) + gap + text.slice(end)
}

function withoutComma(gap: string): string {
  const comma = gap.replace(comments, (comment) => ' '.repeat(comment.length)).indexOf(',')
  return comma < 0 ? gap : gap.slice(0, comma) + gap.slice(comma + 1)
}
