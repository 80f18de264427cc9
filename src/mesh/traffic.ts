export interface Transfer {
  hash: string
  direction: 'in' | 'out'
  doneBytes: number
}

/** The blobs that are crossing a link at this moment. */
export class Traffic {
  readonly #active = new Set<Transfer>()

  /** Yields the chunks unchanged, and adds their size to the transfer's `doneBytes`. */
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
