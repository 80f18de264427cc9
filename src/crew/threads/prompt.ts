import { limits } from '../../base/limits.ts'
import { type Entry, inLogOrder } from '../../log/entry.ts'
import type { Crew } from '../kernel/crew.ts'
import { kinds } from '../kernel/kinds.ts'
import { operator } from '../kernel/names.ts'
import { quote, short } from '../kernel/quoting.ts'
import type { Thread } from './view.ts'

type Trusts = (station: string) => boolean

function renderInstructions({ channels }: Crew, { project, channel }: Thread, trusts: Trusts): string {
  const { instructions = [] } = channels.of(project?.id).find(({ name }) => name === channel) ?? {}
  const text = instructions.findLast(({ station }) => trusts(station))?.text
  return text ? `Instructions for #${channel}:\n${quote(text)}` : ''
}

/**
 * Renders a thread for a prompt: its opening post, its latest summary and as many recent posts as fit. Text
 * from untrusted stations is left out.
 */
export async function renderThread(
  crew: Crew,
  thread: Thread,
  trusts: Trusts,
  except?: string,
): Promise<string> {
  const { id, channel, opening, summary, halt, state } = thread
  const isTrusted = (entry: Entry | undefined): entry is Entry => entry !== undefined && trusts(entry.station)
  const most = limits.threadBytes / 3
  const renderEntry = (entry: Entry) => {
    const what = kinds.threadNote.of(entry)?.act ?? short(entry.id)
    const text = entry.text.length > most ? `${entry.text.slice(0, most)} [cut short]` : entry.text
    return `${crew.roster.authorOf(entry)} (${entry.actor === operator ? 'a person' : 'a peer'}, ${what}):\n${quote(text)}`
  }
  const posts = (await crew.channels.posts(id, limits.recentRows)).filter((post) => post.id !== except)
  const shown = [opening, summary, halt].filter(isTrusted)
  let room = limits.threadBytes - shown.map(renderEntry).join().length
  const later = posts.filter((post) => post.id !== id && isTrusted(post))
  const fitting = later.toReversed().filter((post, index) => {
    room -= renderEntry(post).length
    return room >= 0 || index === 0
  })
  const isWhole = posts[0]?.id === id && fitting.length === posts.length - 1
  return [
    renderInstructions(crew, thread, trusts),
    `Thread ${short(id)} in #${channel} is ${state}. So far${isWhole ? '' : ', with some posts left out'}:`,
    ...[...shown, ...fitting].sort(inLogOrder).map(renderEntry),
  ]
    .filter(Boolean)
    .join('\n')
}

/** The context that precedes a post in a prompt. An opening post gets only the channel's instructions. */
export const renderPostContext = async (
  crew: Crew,
  thread: Thread,
  trusts: Trusts,
  post: Entry,
): Promise<string> =>
  thread.id === post.id
    ? renderInstructions(crew, thread, trusts)
    : renderThread(crew, thread, trusts, post.id)
