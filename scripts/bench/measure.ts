/** Figures by their label, which ends in their unit. */
export type Figures = Record<string, number>

export function percentile(samples: number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b)
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * fraction))] ?? Number.NaN
}

export async function elapsedMs(work: () => unknown): Promise<number> {
  const started = performance.now()
  await work()
  return performance.now() - started
}

export async function medianMs(times: number, work: (index: number) => unknown): Promise<number> {
  const samples = []
  for (let index = 0; index < times; index++) samples.push(await elapsedMs(() => work(index)))
  return percentile(samples, 0.5)
}

/** Does `count` pieces of work, `inFlight` at a time. */
export async function overlapped(count: number, inFlight: number, work: (index: number) => Promise<unknown>) {
  let next = 0
  const worker = async () => {
    while (next < count) await work(next++)
  }
  await Promise.all(Array.from({ length: inFlight }, worker))
}
