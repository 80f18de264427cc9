import { BinaryWriter } from '@bufbuild/protobuf/wire'

export interface Codec<T> {
  encode(message: T, writer?: BinaryWriter): BinaryWriter
  decode(input: Uint8Array): T
}

/**
 * Returns buffers from Node's pool, because allocating one for each record costs more than encoding it.
 * Relies on BinaryWriter's private `buffer` and `pos`.
 */
class PooledWriter extends BinaryWriter {
  override finish(): Uint8Array<ArrayBuffer> {
    const state = this as unknown as { buffer: Uint8Array; pos: number }
    const result = Buffer.from(state.buffer.subarray(0, state.pos))
    state.pos = 0
    return result
  }
}

// A fresh writer for each message would spend most of its time growing its buffer.
let writer = new PooledWriter()

export function encode<T>(codec: Codec<T>, message: T): Uint8Array {
  try {
    return codec.encode(message, writer).finish()
  } catch (error) {
    writer = new PooledWriter()
    throw error
  }
}

/** For bytes from a peer, where a malformed message is an expected outcome. */
export function tryDecode<T>(codec: Codec<T>, bytes: Uint8Array): T | undefined {
  try {
    return codec.decode(bytes)
  } catch {
    return undefined
  }
}
