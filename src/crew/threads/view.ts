import { type Entry, inLogOrder } from '../../log/entry.ts'
import { type FactsOf, kinds } from '../kernel/kinds.ts'
import { operator } from '../kernel/names.ts'
import type { Listing, RecordIndex } from '../kernel/record-index.ts'
import type { View } from '../kernel/view.ts'

/** The channel that every project has, and that is open to every persona. */
export const generalChannel = 'general'

export type Post = NonNullable<FactsOf<typeof kinds.message>['post']>

export interface Channel {
  name: string
  /** The personas that other personas may mention in this channel. */
  members: string[]
  /** Every version, oldest first. */
  instructions: Entry[]
}

export interface Thread extends Omit<Post, 'thread'> {
  id: string
  opening: Entry
  state: 'open' | 'paused' | 'closed'
  /** The pause or close that is in force. Its text is the reason or the decision. */
  halt: Entry | undefined
  summary: Entry | undefined
  latest: Entry
}

export const postIn = (entry: Entry | undefined): Post | undefined => kinds.message.of(entry)?.post

/** The thread that a post or a note belongs to. */
export function threadIdOf(entry: Entry | undefined): string | undefined {
  const post = postIn(entry)
  return post ? post.thread || entry?.id : kinds.threadNote.of(entry)?.thread
}

/** Each project's channels, and their threads. */
export class Channels implements View {
  readonly reads = [kinds.message, kinds.channel, kinds.threadNote]
  readonly #index: RecordIndex

  constructor(index: RecordIndex) {
    this.#index = index
  }

  apply(entry: Entry): void {
    const index = this.#index
    const post = postIn(entry)
    if (post) {
      const thread = post.thread || entry.id
      index.addToList(`posts/${thread}`, entry)
      index.keepLatest(`last-posts/${thread}`, `${entry.station}/${entry.actor === operator}`, entry)
      if (post.thread) return
      for (const list of ['threads', `threads-in/${post.channel}`])
        index.addToProjectList(list, post.project?.id, entry)
      return
    }
    const channel = kinds.channel.of(entry)
    if (channel) index.addToGroup(`channels/${channel.project?.id ?? ''}`, entry)
    const note = kinds.threadNote.of(entry)
    if (note) index.addToGroup(`thread-notes/${note.thread}`, entry)
  }

  of(project: string | undefined): Channel[] {
    const found = new Map<string, Channel>([
      [generalChannel, { name: generalChannel, members: [], instructions: [] }],
    ])
    for (const { entry, facts } of kinds.channel.among(this.#index.group(`channels/${project ?? ''}`))) {
      const { name, added, removed, instructs } = facts
      const { members = [], instructions = [] } = found.get(name) ?? {}
      found.set(name, {
        name,
        members: [...new Set([...members, ...added])].filter((member) => !removed.includes(member)),
        instructions: instructs ? [...instructions, entry] : instructions,
      })
    }
    return [...found.values()]
  }

  thread(id: string | undefined): Thread | undefined {
    const [opening] = this.#index.entries(id ? [id] : [])
    const post = postIn(opening)
    if (!opening || !post || post.thread) return undefined
    const notes = kinds.threadNote.among(this.notes(opening.id))
    const lastPosts = this.#index.latest(`last-posts/${id}`)
    const stateChange = notes.findLast(({ facts }) => ['pause', 'resume', 'close'].includes(facts.act))
    const isAnswered =
      stateChange &&
      lastPosts.some((last) => last.actor === operator && inLogOrder(stateChange.entry, last) < 0)
    const state =
      stateChange?.facts.act === 'close'
        ? 'closed'
        : stateChange?.facts.act === 'pause' && !isAnswered
          ? 'paused'
          : 'open'
    return {
      id: opening.id,
      project: post.project,
      channel: post.channel,
      opening,
      state,
      halt: state === 'open' ? undefined : stateChange?.entry,
      summary: notes.findLast(({ entry, facts }) => facts.act === 'summary' && entry.text)?.entry,
      latest: lastPosts.at(-1) ?? opening,
    }
  }

  threadOf(entry: Entry | undefined): Thread | undefined {
    return this.thread(threadIdOf(entry))
  }

  /** The thread of the post or note that a summons answers. */
  threadAnswered(answers: string | undefined): Thread | undefined {
    return answers ? this.threadOf(this.#index.archive.entry(answers)) : undefined
  }

  /** The most recently opened threads, sorted by their latest posts. */
  async threads(channel: string | undefined, listing: Listing): Promise<Thread[]> {
    const openings = await this.#index.projectList(channel ? `threads-in/${channel}` : 'threads', listing)
    return openings.flatMap(({ id }) => this.thread(id) ?? []).sort((a, b) => inLogOrder(a.latest, b.latest))
  }

  /** A thread's latest posts, oldest first. */
  async posts(thread: string, limit?: number): Promise<Entry[]> {
    return this.#index.entries(await this.#index.list(`posts/${thread}`, limit))
  }

  notes(thread: string): Entry[] {
    return this.#index.group(`thread-notes/${thread}`)
  }
}
