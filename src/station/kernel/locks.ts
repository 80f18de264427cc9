/** Named locks, for code that reads the views and then writes a record that depends on what it read. */
export class Locks {
  readonly #queues = new Map<string, Promise<unknown>>()

  /** Runs `action` once every earlier action under this name has ended. */
  run<T>(name: string, action: () => Promise<T>): Promise<T> {
    const result = (this.#queues.get(name) ?? Promise.resolve()).then(action)
    const release = () => {
      if (this.#queues.get(name) === ended) this.#queues.delete(name)
    }
    const ended = result.then(release, release)
    this.#queues.set(name, ended)
    return result
  }
}
