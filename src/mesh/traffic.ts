export interface Movement {
  hash: string
  direction: 'in' | 'out'
  doneBytes: number
}

/** The blobs that are crossing a link at this moment. */
export class Traffic {
  readonly #moving = new Set<Movement>()

  /** Passes the chunks on, and counts them on top of where the movement starts. */
  async *track<Chunk extends Uint8Array>(
    start: Movement,
    chunks: AsyncIterable<Chunk>,
  ): AsyncGenerator<Chunk> {
    const movement = { ...start }
    this.#moving.add(movement)
    try {
      for await (const chunk of chunks) {
        yield chunk
        movement.doneBytes += chunk.length
      }
    } finally {
      this.#moving.delete(movement)
    }
  }

  of(hash: string): Movement | undefined {
    return [...this.#moving].find((movement) => movement.hash === hash)
  }
}
