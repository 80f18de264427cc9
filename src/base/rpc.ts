import type { Socket } from 'node:net'

export interface Request {
  jsonrpc: '2.0'
  id: number | string
  method: string
  params?: unknown
}

export interface Response {
  jsonrpc: '2.0'
  id: number | string | null
  result?: unknown
  /** `data.code` is the CrewError's. */
  error?: { code: number; message: string; data: { code: string } }
}

/** One answer to `rpc.next`. */
export type Page = { items: unknown[] } | { content: Buffer } | { done: true }

const newline = 0x0a
const numberSign = 0x23

/** Splits binary `content` off parameters or a result, because encoding it as JSON is slow. */
export function detachContent(value: unknown): [rest: unknown, content?: Uint8Array] {
  if (!((value as { content?: unknown } | null | undefined)?.content instanceof Uint8Array)) return [value]
  const { content, ...rest } = value as { content: Uint8Array }
  return [rest, content]
}

export const attachContent = (value: unknown, content: Buffer | undefined): unknown =>
  content ? { ...(value as object), content } : value

/**
 * Returns a function that sends one message. Messages sent in one turn of the event loop share a write.
 * `content` goes raw before its message, after a line of `#` and its length. It is not copied, so the caller
 * must not change it until the message has been answered.
 */
export function lineWriter<Message>(
  socket: Socket,
  check?: (line: string, content?: Uint8Array) => void,
): (message: Message, content?: Uint8Array) => void {
  let pending = ''
  const flush = () => {
    if (socket.writable) socket.write(pending)
    pending = ''
  }
  return (message, content) => {
    const line = JSON.stringify(message)
    check?.(line, content)
    if (pending === '') process.nextTick(flush)
    if (content) {
      pending += `#${content.length}\n`
      flush()
      if (socket.writable) socket.write(content)
    }
    pending += `${line}\n`
  }
}

export function readLines(
  socket: Socket,
  onLine: (line: string, content?: Buffer) => void,
  limit?: { bytes: number; onExceeded(): void },
): void {
  /** The start of a line or of content whose end has yet to come. */
  let pieces: Buffer[] = []
  let heldBytes = 0
  let contentBytes: number | undefined
  let content: Buffer | undefined
  const finishWith = (last: Buffer) => {
    const whole = Buffer.concat([...pieces, last])
    pieces = []
    heldBytes = 0
    return whole
  }
  const takeLine = (line: string) => {
    if (line.charCodeAt(0) === numberSign && /^#\d+\r?$/.test(line)) contentBytes = Number(line.slice(1))
    else onLine(line, content)
    content = undefined
  }

  socket.on('data', function take(chunk: Buffer) {
    let start = 0
    while (start < chunk.length) {
      const end =
        contentBytes === undefined ? chunk.indexOf(newline, start) : start + contentBytes - heldBytes
      if (end < 0 || end > chunk.length) break
      if (contentBytes === undefined) {
        takeLine(
          heldBytes > 0
            ? finishWith(chunk.subarray(start, end)).toString()
            : chunk.toString('utf8', start, end),
        )
        start = end + 1
      } else {
        content = finishWith(chunk.subarray(start, end))
        contentBytes = undefined
        start = end
      }
    }
    if (start < chunk.length) pieces.push(chunk.subarray(start))
    heldBytes += chunk.length - start
    if (limit && (contentBytes ?? heldBytes) > limit.bytes) {
      socket.off('data', take)
      limit.onExceeded()
    }
  })
}
