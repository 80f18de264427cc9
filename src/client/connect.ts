import { Connection, type ConnectOptions } from './connection.ts'
import { type ReportToSend, sendReport } from './send-report.ts'
import { Streams } from './streams.ts'
import type { Methods, Output, StreamName } from './types.ts'

export interface Client extends Methods {
  /** The release that the station is running, which may be older than this library. */
  readonly stationRelease: string
  /** Opens, writes and closes a report. Resolves once all of it is durable on this station. */
  reportSend(report: ReportToSend): Promise<Output<'reportClose'>>
  /** Ends any open streams, and hangs up. */
  close(): Promise<void>
}

// The table itself would load the whole station, so the compiler keeps this list true to it instead.
const isStream: Record<StreamName, true> = {
  diff: true,
  followAssignment: true,
  followHistory: true,
  followInbox: true,
  followOverview: true,
  reportRead: true,
  screen: true,
}

/** Connects to a running station. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  const connection = await Connection.open(options)
  const streams = new Streams(connection)
  const known: Record<string | symbol, unknown> = {
    stationRelease: connection.release,
    reportSend: (report: ReportToSend) => sendReport(client, report),
    close: () => streams.closeAll().then(() => connection.close()),
    // `await` and JSON.stringify look for these, and must not find an operation.
    ...Object.fromEntries(['then', 'toJSON'].map((name) => [name, undefined])),
  }
  const client = new Proxy(known, {
    get(methods, name) {
      if (typeof name === 'string' && !(name in methods)) {
        methods[name] =
          name in isStream
            ? (input = {}) => streams.open(name, input)
            : (input = {}) => connection.call(name, input)
      }
      return methods[name]
    },
  }) as unknown as Client
  return client
}
