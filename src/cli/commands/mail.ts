import { limits } from '../../base/limits.ts'
import type { Client } from '../../client/connect.ts'
import type { Output } from '../../client/types.ts'
import { caution, faint, type Line, nextStep, shortId, state } from '../../output/model/lines.ts'
import { mailLines } from '../../output/model/records.ts'
import { aligned } from '../../output/terminal/table.ts'
import type { Commands } from '../command.ts'
import { usageError } from '../failure.ts'
import { unlessInterrupted } from '../interruption.ts'
import type { Invocation } from '../invocation.ts'
import { showRows } from '../listing.ts'
import { keyOption, limitOption, projectOption } from '../options.ts'
import { textOrStdin } from '../stdin.ts'
import { duration, formatDuration } from '../values.ts'

export const recipientsArgument = [
  '<to>',
  'forge, forge@buildbox, operator@laptop, several with commas, or all',
] as const

const waitOption = ['--wait', "wait until it is stored on every recipient's station"] as const
export const replyOption = ['--await-reply', 'wait for the first answer, and show it'] as const
export const timeoutOption = [
  '--timeout <duration>',
  `how long to wait before exiting with 1 (default: ${formatDuration(limits.mailWaitMs)})`,
  duration,
] as const

const meanings = {
  queued: 'safe here, and on its way',
  stored: "on every recipient's station",
  read: 'every recipient has read it',
}

type Delivery = Output<'message'> & Partial<Output<'delivery'>>
type WaitOptions = { wait?: true; awaitReply?: true; timeout?: number }

/** Waits for storage or a reply if the options ask for that, then shows the message's delivery state. */
export async function showDelivery(
  cli: Invocation,
  crew: Client,
  known: Delivery,
  waiting: WaitOptions,
): Promise<void> {
  const { id } = known
  for (const why of known.posted?.missed ?? []) await cli.note(caution(why))
  const input = { id, timeoutMs: waiting.timeout }
  let delivery: Delivery & { reply?: Output<'awaitReply'> } = known
  const waitFor = <Result>(what: string, flag: string, wait: () => Promise<Result>) =>
    unlessInterrupted(
      () => cli.note(faint(`Waiting for ${what}.`)).then(wait),
      `delivery ${shortId(id)} ${flag}`,
    )
  if (waiting.awaitReply) {
    const reply = await waitFor(`an answer to ${shortId(id)}`, '--await-reply', () => crew.awaitReply(input))
    delivery = { ...known, ...(await crew.delivery({ id })), reply }
    if (!reply) cli.endAs('failed')
  } else if ((waiting.wait || waiting.timeout) && known.state === 'queued') {
    const stored = await waitFor(`${shortId(id)} to be stored`, '--wait', () =>
      crew.delivery({ ...input, wait: true }),
    )
    delivery = { ...known, ...stored }
    if (delivery.state === 'queued') cli.endAs('failed')
  }

  const { recipients = [], reply, posted } = delivery
  await cli.show(
    delivery,
    async (): Promise<Line[]> => [
      posted
        ? `Posted ${shortId(id)} in thread ${shortId(posted.thread)}. It calls on ${posted.called.join(', ') || 'nobody: only an @mention or a reply does'}.`
        : [`${shortId(id)} is `, state(delivery.state), `: ${meanings[delivery.state]}.`],
      ...(await aligned(recipients.map((recipient) => [`  ${recipient.to}`, state(recipient.state)]))),
      ...(reply ? mailLines(reply) : []),
      ...(reply === null
        ? [nextStep('No answer came in time. Keep waiting', `delivery ${shortId(id)} --await-reply`)]
        : []),
      ...(delivery.state === 'queued'
        ? [nextStep('See whether it has arrived', `delivery ${shortId(id)}`)]
        : []),
    ],
  )
}

export const mailCommands: Commands = {
  message: {
    summary: 'Send a message',
    details: "Its state is queued (durable here), stored (on the recipient's station) or read.",
    examples: [
      "message operator@buildbox 'the fix is on its way'",
      "message forge,harbor 'stop: the schema changed' --urgent --wait",
      'message all - < notes.txt',
      "message '#general' '@forge is the lock still needed?' --await-reply",
    ],
    define: (command, cli) =>
      command
        .argument('<to>', `${recipientsArgument[1]}; or '#channel', to post there`)
        .argument('<text>', 'what to say; - reads stdin')
        .option('--urgent', 'mark it as urgent')
        .option('--reply <id>', 'the message or report that this answers')
        .option(...waitOption)
        .option(...replyOption)
        .option(...timeoutOption)
        .option(...keyOption)
        .option(...projectOption)
        .action(async (to, text, { urgent, reply, key, project, ...waiting }) => {
          const crew = await cli.connect()
          const sent = await crew.message({
            to,
            text: await textOrStdin(cli, text),
            urgent,
            reply,
            key,
            project,
          })
          for (const persona of sent.notRunning ?? [])
            await cli.note(
              nextStep(`${persona} is not running, and gets this when summoned`, `summon ${persona}`),
            )
          await showDelivery(cli, crew, sent, waiting)
        }),
  },

  delivery: {
    summary: 'Show how far a message or report has got',
    examples: ['delivery 5c1e9a42', 'delivery 5c1e9a42 --wait --timeout 90s'],
    define: (command, cli) =>
      command
        .argument('<id>', 'the message or report')
        .option(...waitOption)
        .option(...replyOption)
        .option(...timeoutOption)
        .action(async (id, waiting) => {
          const crew = await cli.connect()
          await showDelivery(cli, crew, await crew.delivery({ id }), waiting)
        }),
  },

  inbox: {
    summary: 'Show unread mail, oldest first, and mark it as read',
    examples: ['inbox', 'inbox --follow --json'],
    define: (command, cli) =>
      command
        .option('--all', 'show mail that has been read too')
        .option('--follow', 'then show new mail as it comes')
        .option(...limitOption)
        .action(async ({ follow, ...options }) => {
          if (follow && options.limit && !options.all)
            throw usageError('--follow shows all unread mail, so --limit goes with it only beside --all.')
          const crew = await cli.connect()
          const earlier = follow && !options.all ? [] : await crew.inbox(options)
          if (!follow) {
            const none = options.all ? 'No mail.' : 'No unread mail. See what has been read with --all.'
            return showRows(cli, earlier, { none, lines: (mail) => mail.flatMap(mailLines) })
          }
          for (const source of [earlier, crew.followInbox()])
            for await (const mail of source) await cli.show(mail, () => mailLines(mail))
        }),
  },
}
