export interface Transfer {
  hash: string
  direction: 'in' | 'out'
  doneBytes: number
}

/** The blobs that are crossing a link at this moment. */
export class Traffic {
  readonly #active = new Set<Transfer>()

  /** Passes the chunks on, and counts them on top of where the movement starts. */
  async *track<Chunk extends Uint8Array>(
    start: Transfer,
    chunks: AsyncIterable<Chunk>,
  ): AsyncGenerator<Chunk> {
    const transfer = { ...start }
    this.#active.add(transfer)
    try {
      for await (const chunk of chunks) {
        yield chunk
        transfer.doneBytes += chunk.length
      }
    } finally {
      this.#active.delete(transfer)
    }
  }

  of(hash: string): Transfer | undefined {
    return [...this.#active].find((transfer) => transfer.hash === hash)
  }
}
