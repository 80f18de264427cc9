import type { EventEmitter } from 'node:events'

export type Source = [emitter: Pick<EventEmitter, 'on' | 'off'>, event: string]

/**
 * Calls `probe` now and after each of these events, and resolves with its first truthy result. Resolves with
 * undefined on timeout, and rejects if the signal aborts.
 */
export function until<T>(
  probe: () => T | undefined | false,
  sources: Source[],
  options: { signal?: AbortSignal | undefined; timeoutMs?: number | undefined } = {},
): Promise<T | undefined> {
  const { signal, timeoutMs } = options
  return new Promise((resolve, reject) => {
    const finish = (settle: () => void) => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', check)
      for (const [emitter, event] of sources) emitter.off(event, check)
      settle()
    }
    const check = () => {
      try {
        signal?.throwIfAborted()
        const result = probe()
        if (result) finish(() => resolve(result))
      } catch (error) {
        finish(() => reject(error))
      }
    }
    const timer =
      timeoutMs === undefined ? undefined : setTimeout(finish, timeoutMs, () => resolve(undefined))
    signal?.addEventListener('abort', check)
    for (const [emitter, event] of sources) emitter.on(event, check)
    check()
  })
}

/** The next of these events. */
export async function nextEvent(sources: Source[], options: Parameters<typeof until>[2] = {}): Promise<void> {
  let probes = 0
  await until(() => probes++ > 0, sources, options)
}
