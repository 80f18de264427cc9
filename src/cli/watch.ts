import { setTimeout as delay } from 'node:timers/promises'
import { CrewError } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import type { Client } from '../client/connect.ts'
import { type AssignmentInfo, outcomeLines, progressLine } from '../output/model/assignment.ts'
import { type Line, nextStep, shortId } from '../output/model/lines.ts'
import { harmlessStream } from '../output/terminal/harmless.ts'
import type { OutputStream } from '../output/terminal/output-stream.ts'
import { unlessInterrupted } from './interruption.ts'
import type { Invocation } from './invocation.ts'
import { describeTransfer, withProgress } from './progress.ts'

/** Shows an assignment's progress and report as they happen, then how it ended. */
export async function watch(
  cli: Invocation,
  id: string,
  options: { timeoutMs: number | undefined; opening?: Line; extra?: object },
): Promise<void> {
  // The status stays `failed` until the outcome is known, so that a broken pipe never looks like a PASS.
  cli.endAs('failed')
  const watcher = new Watcher(cli, await cli.connect())
  const assignment = await unlessInterrupted(
    async () => {
      if (options.opening) await cli.note(options.opening)
      return withProgress(
        cli,
        () => watcher.describeTransfer(),
        () => watcher.watch(id, options.timeoutMs),
      )
    },
    `wait ${shortId(id)}`,
  ).finally(() => watcher.stop())
  if (assignment.state === 'done') cli.endAs(assignment.verdict === 'REJECT' ? 'rejected' : 'done')
  await cli.show({ ...assignment, ...options.extra }, () => ['', ...outcomeLines(assignment)])
}

class Watcher {
  readonly #cli: Invocation
  readonly #crew: Client
  /** Resolves with whether the whole report was shown. */
  #reportCopy: Promise<boolean> | undefined
  #screenCopy: Promise<boolean> | undefined
  /** When the station was last asked for more output. Undefined while waiting for our own reader instead. */
  #askedAt: number | undefined
  /** The assignment's full id, while its code or its changes may be in transit. */
  #transferId: string | undefined
  #isStopped = false
  #fail: (error: unknown) => void = () => {}

  constructor(cli: Invocation, crew: Client) {
    this.#cli = cli
    this.#crew = crew
  }

  watch(id: string, timeoutMs: number | undefined): Promise<AssignmentInfo> {
    return new Promise((resolve, reject) => {
      this.#fail = reject
      const following = this.#follow(id).catch(reject)
      this.#crew
        .wait({ id, timeoutMs })
        .then(async (assignment) => {
          if (assignment.ended) await following.then(() => this.#finishReport(assignment))
          return assignment
        })
        .then(resolve, reject)
    })
  }

  async describeTransfer(): Promise<string | undefined> {
    if (this.#isStopped || !this.#transferId) return undefined
    return describeTransfer(this.#crew, this.#transferId)
  }

  /** Stops printing the assignment's progress and output. */
  stop(): void {
    this.#isStopped = true
  }

  async #follow(id: string): Promise<void> {
    let shown = ''
    for await (const assignment of this.#crew.followAssignment({ id })) {
      if (this.#isStopped) return
      this.#transferId = assignment.state === 'queued' || assignment.changed ? assignment.id : undefined
      const now = `${assignment.state} ${assignment.reason}`
      if (!assignment.ended && now !== shown) await this.#cli.note(progressLine(assignment))
      shown = now
      const { report, runtime, ended } = assignment
      const screen = () => this.#crew.screen({ name: id, follow: true })
      // An agent's report comes only when it ends, so its screen is shown until then.
      if (runtime === 'agent' && !ended) this.#screenCopy ??= this.#copy(screen(), this.#cli.err)
      if (report && (runtime === 'command' || ended)) this.#reportCopy ??= this.#copyReport(report)
    }
  }

  async #copyReport(id: string): Promise<boolean> {
    if (this.#screenCopy !== undefined) {
      await Promise.race([this.#screenCopy, delay(limits.reportTailMs, undefined, { ref: false })])
      await this.#cli.note('')
    }
    return this.#copy(this.#crew.reportRead({ id, follow: true }), this.#cli.liveOutput)
  }

  async #copy(chunks: AsyncIterable<Uint8Array>, output: OutputStream): Promise<boolean> {
    try {
      this.#askedAt = performance.now()
      for await (const text of harmlessStream(chunks)) {
        if (this.#isStopped) break
        this.#askedAt = undefined
        await output.write(text)
        this.#askedAt = performance.now()
      }
      return true
    } catch (error) {
      // A report that cannot be fetched does not change the outcome, so only unexpected errors fail the
      // watch.
      if (!(error instanceof CrewError)) this.#fail(error)
      return false
    }
  }

  /**
   * Waits for the rest of the report, but gives up if it stalls: the assignment's end can arrive through a
   * station that does not hold the report.
   */
  async #finishReport({ report }: AssignmentInfo): Promise<void> {
    if (!report) return
    let isWhole: boolean | undefined
    do {
      isWhole = await Promise.race([this.#reportCopy, delay(limits.reportTailMs, undefined, { ref: false })])
    } while (isWhole === undefined && !this.#isStalled())
    if (!isWhole)
      await this.#cli.note(
        nextStep('Not all of the report has arrived', `report read ${shortId(report)} --follow`),
      )
  }

  #isStalled(): boolean {
    return this.#askedAt !== undefined && performance.now() - this.#askedAt >= limits.reportTailMs / 2
  }
}
