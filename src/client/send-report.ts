import { limits } from '../base/limits.ts'
import type { Input, Methods, Output } from './types.ts'

export type ReportToSend = Input<'reportOpen'> & {
  /** If this is a stream, others can read its chunks while the report is still being written. */
  content: string | Uint8Array | AsyncIterable<string | Uint8Array>
  /** Called with the report's id as soon as it has one. */
  onOpen?(id: string): void
}

export async function sendReport(
  crew: Methods,
  { content, onOpen, ...header }: ReportToSend,
): Promise<Output<'reportClose'>> {
  const isWhole = typeof content === 'string' || content instanceof Uint8Array
  const { id } = await crew.reportOpen(isWhole ? { ...header, bytes: Buffer.byteLength(content) } : header)
  try {
    onOpen?.(id)
    for await (const chunk of isWhole ? [content] : content) {
      const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk
      for (let start = 0; start < bytes.length; start += limits.reportChunkBytes)
        await crew.reportWrite({ id, content: bytes.subarray(start, start + limits.reportChunkBytes) })
    }
  } catch (error) {
    await crew.reportClose({ id, cutShort: true }).catch(() => {})
    throw error
  }
  return crew.reportClose({ id })
}
