import { messageOf } from '../base/errors.ts'
import type { Client } from '../client/connect.ts'
import { LiveConnection, type Overview } from '../client/live.ts'
import type { Assignment } from '../output/model/assignment.ts'
import { bad, caution, faint, type Span } from '../output/model/lines.ts'
import type { Offer, Pane } from './pane.ts'
import { Prompt } from './prompt.ts'
import { Tabs } from './tabs.ts'

/** All that the dashboard knows. Keys and commands change it, and each frame is drawn from it. */
export class Seat {
  readonly link = new LiveConnection()
  readonly tabs = new Tabs()
  readonly quit: () => void
  /** In front of the tabs, until it is closed. */
  page: Pane | undefined
  /** The key of the overview's chosen row. */
  selected: string | undefined
  /** What came of the last thing that was done, until the next key. */
  notice: Span | undefined
  /** What the next key answers. */
  asking: 'menu' | Offer | undefined
  /** The words that Tab is going through. */
  completing: string[] | undefined
  readonly #commandLine = new Prompt()
  readonly #redraw: () => void
  #lastCrew: Client | undefined
  /** What the overview was when the page was last compared with the station. */
  #pageChecked: Overview | undefined

  constructor(redraw: () => void, quit: () => void) {
    this.#redraw = redraw
    this.quit = quit
  }

  /** The tab that typing goes to. */
  get tab() {
    return this.page ? undefined : this.tabs.current
  }

  get pane(): Pane | undefined {
    return this.page ?? this.tab?.pane
  }

  get prompt(): Prompt {
    return this.tab?.prompt ?? this.#commandLine
  }

  show(page: Pane | undefined): void {
    this.page?.close()
    this.page = page
  }

  attach(assignment: Assignment): void {
    this.show(undefined)
    this.tabs.open(assignment)
  }

  pick(index: number): void {
    this.show(undefined)
    this.tabs.pick(index)
  }

  /** Call it after any change. A screen is fetched only once its tab has been looked at. */
  readonly changed = (): void => {
    const { crew, overview } = this.link
    if (overview) this.tabs.update(overview)
    // Whatever was refused for want of a station no longer holds.
    if (crew && crew !== this.#lastCrew) this.notice = undefined
    this.#lastCrew = crew
    if (crew && overview !== this.#pageChecked) void this.#renewPage(crew)
    this.#pageChecked = overview
    if (crew) void this.pane?.follow(crew, this.#redraw)
    if (crew) void this.tabs.awaitEnd(crew).then((hasEnded) => hasEnded && this.#redraw())
    this.#redraw()
  }

  async #renewPage(crew: Client): Promise<void> {
    const { page } = this
    const successor = await page?.successor?.(crew).catch(() => undefined)
    if (!successor || this.page !== page) return
    this.show(successor)
    // Whatever was being confirmed was asked about the old page.
    if (this.asking !== 'menu') this.asking = undefined
    this.notice = caution('This page has changed.')
    this.#pageChecked = undefined
    this.changed()
  }

  /** Does something through the station while keys go on working, and says what came of it. */
  async attempt(action: (crew: Client) => Promise<Span | undefined>): Promise<boolean> {
    this.notice = faint('Working…')
    try {
      this.notice = await action(this.link.require())
      return true
    } catch (error) {
      this.notice = bad(messageOf(error).replaceAll('\n', ' '))
      return false
    } finally {
      this.changed()
    }
  }
}
