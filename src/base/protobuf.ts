import { BinaryWriter } from '@bufbuild/protobuf/wire'

export interface Codec<T> {
  encode(message: T, writer?: BinaryWriter): BinaryWriter
  decode(input: Uint8Array): T
}

// A fresh writer for each message would spend most of its time growing its buffer.
let writer = new BinaryWriter()

export function encode<T>(codec: Codec<T>, message: T): Uint8Array {
  try {
    return codec.encode(message, writer).finish()
  } catch (error) {
    writer = new BinaryWriter()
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
