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

/** One answer to `rpc.next`. Bytes travel as base64. */
export type Page = { items: unknown[] } | { bytes: string } | { done: true }

/** Returns a function that sends one message. All that are sent in one turn of the event loop share a write. */
export function lineWriter<Message>(
  socket: Socket,
  check?: (line: string) => void,
): (message: Message) => void {
  let pending = ''
  const flush = () => {
    if (socket.writable) socket.write(pending)
    pending = ''
  }
  return (message) => {
    const line = JSON.stringify(message)
    check?.(line)
    if (pending === '') process.nextTick(flush)
    pending += `${line}\n`
  }
}

export function readLines(
  socket: Socket,
  onLine: (line: string) => void,
  limit?: { length: number; onExceeded(): void },
): void {
  let partial = ''
  socket.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n')
    lines[0] = partial + lines[0]
    partial = lines.pop() ?? ''
    for (const line of lines) onLine(line)
    if (limit && partial.length > limit.length) {
      partial = ''
      limit.onExceeded()
    }
  })
}
