import { messageOf } from '../base/errors.ts'
import type { Client } from '../client/connect.ts'
import { LiveConnection, type Overview } from '../client/live.ts'
import type { AssignmentInfo } from '../output/model/assignment.ts'
import { bad, caution, faint, type Span } from '../output/model/lines.ts'
import type { PageAction, Pane } from './pane.ts'
import { Prompt } from './prompt.ts'
import { Tabs } from './tabs.ts'

/** All that the dashboard knows. Keys and commands change it, and each frame is drawn from it. */
export class DashboardState {
  readonly connection = new LiveConnection()
  readonly tabs = new Tabs()
  readonly quit: () => void
  /** The open page, which covers the tabs until it is closed. */
  page: Pane | undefined
  /** The key of the overview's chosen row. */
  selected: string | undefined
  /** The result of the last action, shown until the next key. */
  notice: Span | undefined
  /** The menu or the confirmation that takes the next key. */
  modal: 'menu' | PageAction | undefined
  /** The completions that Tab is cycling through. */
  completions: string[] | undefined
  readonly #commandLine = new Prompt()
  readonly #redraw: () => void
  #lastClient: Client | undefined
  /** The overview as of the last check for changes to the page. A newer overview causes another check. */
  #overviewAtPageCheck: Overview | undefined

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

  showPage(page: Pane | undefined): void {
    this.page?.close()
    this.page = page
  }

  attach(assignment: AssignmentInfo): void {
    this.showPage(undefined)
    this.tabs.open(assignment)
  }

  selectTab(index: number): void {
    this.showPage(undefined)
    this.tabs.select(index)
  }

  /**
   * Updates the tabs and the page, and redraws. Call it after any change. It follows only the visible pane,
   * so an agent's screen is not fetched until its tab is opened.
   */
  readonly changed = (): void => {
    const { client, overview } = this.connection
    if (overview) this.tabs.update(overview)
    // After reconnecting, a notice that the station is not running would be out of date.
    if (client && client !== this.#lastClient) this.notice = undefined
    this.#lastClient = client
    if (client && overview !== this.#overviewAtPageCheck) void this.#reloadPage(client)
    this.#overviewAtPageCheck = overview
    if (client) void this.pane?.follow(client, this.#redraw)
    if (client) void this.tabs.awaitEnd(client).then((hasEnded) => hasEnded && this.#redraw())
    this.#redraw()
  }

  async #reloadPage(crew: Client): Promise<void> {
    const { page } = this
    const successor = await page?.reloadIfChanged?.(crew).catch(() => undefined)
    if (!successor || this.page !== page) return
    this.showPage(successor)
    // A pending confirmation was about the old page, so it is cancelled.
    if (this.modal !== 'menu') this.modal = undefined
    this.notice = caution('This page has changed.')
    this.#overviewAtPageCheck = undefined
    this.changed()
  }

  /**
   * Runs an action without blocking keys, and shows its result as a notice. Resolves with whether it
   * succeeded.
   */
  async attempt(action: (crew: Client) => Promise<Span | undefined>): Promise<boolean> {
    this.notice = faint('Working…')
    try {
      this.notice = await action(this.connection.requireClient())
      return true
    } catch (error) {
      this.notice = bad(messageOf(error).replaceAll('\n', ' '))
      return false
    } finally {
      this.changed()
    }
  }
}
