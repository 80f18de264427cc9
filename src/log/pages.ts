import { limits } from '../base/limits.ts'
import type { Archive } from './archive.ts'
import { Segment } from './segment.ts'

/** Up to a page of what a peer lacks of one station's history, in runs that each end on a valid signature. */
export async function* runsFor(
  archive: Archive,
  station: string,
  have: string[],
): AsyncGenerator<Uint8Array[]> {
  const known = have.flatMap((hash) => archive.place(hash) ?? [])
  let pageBytes = 0
  for (const span of archive.forest.beyond(station, known)) {
    for await (const run of signedRuns(archive.read(span))) {
      yield run
      pageBytes += sizeOf(run)
      if (pageBytes >= limits.pageBytes) return
    }
  }
}

const sizeOf = (segments: Uint8Array[]) => segments.reduce((sum, bytes) => sum + bytes.length, 0)

/**
 * Splits segments into runs that each end on a valid signature. Only a run's last signature is checked on
 * arrival, so a forwarder may have corrupted the others, and each cut is verified here. The last segment of a
 * branch needs no check, because it ended the run that it arrived in.
 */
async function* signedRuns(pages: AsyncIterable<Uint8Array[]>): AsyncGenerator<Uint8Array[]> {
  const run: Uint8Array[] = []
  let runBytes = 0
  let firstUnchecked = 0
  for await (const page of pages) {
    for (const bytes of page) {
      // Cut before the segment that overfills the run, because that segment alone may fill a frame.
      if (runBytes + bytes.length > limits.segmentBytes) {
        const cut = run.findLastIndex(
          (held, index) => index >= firstUnchecked && Segment.parse(held).hasGoodSignature(),
        )
        if (cut >= 0) {
          yield run.splice(0, cut + 1)
          runBytes = sizeOf(run)
        }
        firstUnchecked = run.length
      }
      run.push(bytes)
      runBytes += bytes.length
    }
  }
  if (run.length > 0) yield run
}
