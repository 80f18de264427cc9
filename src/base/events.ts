import { EventEmitter } from 'node:events'

/** An emitter whose listeners cannot break it or each other by throwing. */
export class IsolatingEmitter<Events extends Record<keyof Events, unknown[]>> extends EventEmitter<Events> {
  /** Gets what a listener threw. By default that becomes an unhandled rejection, so it is never lost. */
  onListenerError = (error: unknown): void => void Promise.reject(error)

  /** Like `emit`, but calls every listener whatever the earlier ones throw. */
  protected notify<Name extends keyof Events & string>(name: Name, ...args: Events[Name]): void {
    for (const listener of (this as EventEmitter).rawListeners(name)) {
      try {
        listener.apply(this, args)
      } catch (error) {
        this.onListenerError(error)
      }
    }
  }
}
