import { codeOf, messageOf } from '../base/errors.ts'
import type { Client } from '../client/connect.ts'
import { hasGone } from '../client/transport.ts'
import { caution, type Line } from '../output/model/lines.ts'
import { Scrollback } from './scrollback.ts'

/** Opens a stream. `fill` copies the stream into a scrollback, and yields after each addition. */
export type Feed = (crew: Client) => {
  stream: AsyncGenerator<unknown, void, void>
  fill(text: Scrollback): AsyncIterable<unknown>
}

/** An action that a page binds to a key. It runs once the user has confirmed `question`. */
export interface PageAction {
  key: string
  label: string
  question: string
  /** Resolves with the notice to show. */
  run(crew: Client): Promise<string>
}

/** Text in the body of the dashboard: an agent's screen, the log, or something to read. */
export class Pane {
  readonly title: string
  readonly actions: PageAction[]
  text: Scrollback
  /** Resolves with a page to replace this one, or with undefined if its contents have not changed. */
  reloadIfChanged?: (crew: Client) => Promise<Pane | undefined>
  readonly #feed: Feed | undefined
  #following: { crew: Client; stream: AsyncGenerator<unknown, void, void> } | undefined

  constructor(title: string, content: Line[] | Feed, actions: PageAction[] = []) {
    this.title = title
    this.actions = actions
    this.text = new Scrollback('document')
    if (Array.isArray(content)) this.text.add(content)
    else this.#feed = content
  }

  /** Starts the pane's feed, once per connection. A feed replays from its start, so the text is replaced. */
  async follow(crew: Client, onChange: () => void): Promise<void> {
    if (!this.#feed || this.#following?.crew === crew) return
    const { stream, fill } = this.#feed(crew)
    const text = new Scrollback('live')
    this.#following = { crew, stream }
    this.text = text
    try {
      for await (const _ of fill(text)) onChange()
    } catch (error) {
      if (!hasGone(error) && codeOf(error) !== 'closed') text.add([caution(messageOf(error))])
      onChange()
    }
  }

  close(): void {
    void this.#following?.stream.return()
  }
}
