import fc from 'fast-check'
import { toHex } from '../../src/base/bytes.ts'
import { outcomes } from '../../src/crew/assignments/assignment.ts'
import { nextHostAction } from '../../src/crew/assignments/next-step.ts'
import { eventOf, isEvent } from '../../src/crew/history/events.ts'
import type { Crew } from '../../src/crew/kernel/crew.ts'
import { agentStates, kinds } from '../../src/crew/kernel/kinds.ts'
import { addressingOf } from '../../src/crew/mail/view.ts'
import { signAdmission } from '../../src/crew/members/credentials.ts'
import { ownersOf } from '../../src/crew/personas/ownership.ts'
import { planFrom } from '../../src/crew/workflow/plan.ts'
import { taskFrom } from '../../src/crew/workflow/task.ts'
import { Entry } from '../../src/log/entry.ts'
import { latestEntries } from '../../src/log/latest.ts'
import type { Draft } from '../../src/log/segment.ts'
import {
  advert,
  as,
  code,
  memory,
  otherProject,
  pack,
  project,
  summons,
  tree,
  verdict,
} from '../support/drafts.ts'
import { admissionBy } from '../support/simulated-crew.ts'
import { messageTo, type SimulatedStation } from '../support/simulated-station.ts'

const words = ['deploy', 'cache', 'token', 'flaky']
const personas = ['forge', 'harbor']

/** The numbers that decide one record. Ids cannot be generated ahead, so they are picked from what is written. */
export const choices = fc.array(fc.nat(999), { minLength: 8, maxLength: 8 })

/** A well-formed record of one of many kinds. It refers to earlier ones, whether or not its author has any right to. */
export function someDraft(
  numbers: number[],
  author: SimulatedStation,
  stations: SimulatedStation[],
  written: Entry[],
): Draft {
  let drawn = 0
  const pick = <T>(options: readonly T[]) =>
    options[(numbers[drawn++ % numbers.length] ?? 0) % options.length] as T
  const flag = () => pick([false, true])
  const earlier = ({ code }: { code: number }) =>
    pick(written.filter(({ record }) => record.kind === code))?.id ?? '0'.repeat(40)
  const about = () => ({ assignment: earlier(kinds.summons) })
  const actor = () => as(pick(['operator', ...personas]), earlier(kinds.summons))
  const edit = () => ({ origin: earlier(kinds.memory), replaces: [earlier(kinds.memory)] })
  const text = () => `${pick(words)} ${pick(words)}`

  const frequent = [
    () => messageTo(flag() ? stations : [pick(stations)], text()),
    () => summons(pick(stations), { persona: pick(personas), code: pick([code, undefined]) }),
    () => kinds.acceptance.draft({ ...about(), runtime: '', family: '', model: '' }),
    () => verdict(flag(), actor()),
    () => memory(text(), { project: pick([undefined, project, otherProject]), pinned: flag() }),
    () => memory(text(), edit()),
    () => {
      author.crew.mail.markRead(
        'operator',
        author.crew.mail.unread('operator').entries.slice(0, pick([1, 9])),
      )
      return kinds.receipt.draft({ marks: author.crew.receipts.owed })
    },
  ]
  return pick([
    ...frequent,
    ...frequent,
    () => kinds.founding.draft({ crewName: 'other', stationName: 'usurper', recoveryKey: pack.hash }),
    () =>
      kinds.admission.draft(
        admissionBy(author, pick(words), { isAdmin: flag(), label: pick(['desk', 'new']) }),
      ),
    () => kinds.addresses.draft({ addresses: [text()] }),
    () =>
      kinds.message.draft(
        {
          to: [],
          all: false,
          urgent: true,
          reply: earlier(kinds.message),
          chain: earlier(kinds.summons),
          turns: pick([1, 30]),
          about: '',
        },
        text(),
      ),
    () => kinds.reportOpened.draft({ to: [], all: false, chain: '', turns: 0 }, text(), actor()),
    () => kinds.reportClosed.draft({ report: earlier(kinds.reportOpened), blob: pack, cutShort: flag() }),
    () =>
      kinds.persona.draft(
        advert({ name: pick(personas), removed: flag(), owns: [{ name: 'api', globs: ['src/{a,b}/*'] }] }),
      ),
    () => kinds.release.draft({ ...about(), abrupt: false }, '', actor()),
    () => kinds.codeWanted.draft(about()),
    () => kinds.codeSent.draft({ ...about(), pack: { ...pack, bytes: pick([1, 2]) } }),
    () => kinds.question.draft({ ...about(), kind: 'summons', approvers: [] }, text()),
    () => kinds.answer.draft({ ...about(), question: earlier(kinds.question), approved: flag() }),
    () =>
      kinds.ending.draft(
        { ...about(), outcome: pick(Object.values(outcomes)), change: { commit: tree, tree, pack } },
        '',
        actor(),
      ),
    () =>
      summons(
        pick(stations),
        {
          agent: true,
          chain: earlier(kinds.summons),
          piece: {
            id: earlier(kinds.summons),
            origin: pick(stations).id,
            keeper: pick(stations).id,
            depth: 1,
          },
        },
        actor(),
      ),
    () => kinds.clearance.draft({ ...about(), granted: flag() }),
    () =>
      kinds.progress.draft(
        { ...about(), state: pick(agentStates), tokens: pick([1, 2]), microUsd: 0 },
        text(),
      ),
    () => kinds.reset.draft(about(), '', actor()),
    () => kinds.pause.draft({ paused: flag(), scope: pick(['', author.id, earlier(kinds.summons)]) }),
    () => kinds.proposal.draft({ host: pick(stations).id, project }, text(), actor()),
    () => kinds.answer.draft({ assignment: '', question: earlier(kinds.proposal), approved: flag() }),
    () => kinds.instructions.draft({ project: pick([undefined, project]) }, text()),
    () =>
      kinds.task.draft(
        {
          project,
          start: code.snapshot,
          piece: undefined,
          chain: '',
          target: 'main',
          checks: [{ name: 'test', persona: 'forge', optional: flag() }],
          guarded: ['a'],
          asks: ['review'],
          rounds: 2,
          persona: '',
          owner: '',
          size: pick(['trivial', 'standard']),
        },
        text(),
      ),
    () =>
      kinds.plan.draft(
        { project, start: code.snapshot, piece: undefined, chain: '' },
        '{"units":[{"name":"api","task":"x","files":["a"]}]}',
      ),
    ...Array(4).fill(() =>
      kinds.step.draft(
        {
          work: earlier(pick([kinds.task, kinds.plan])),
          act: pick(['candidate', 'design', 'approve', 'waive', 'merge', 'retry', 'ship']),
          name: pick(['', 'api', 'review']),
          subject: tree,
          items: ['a'],
          snapshot: code.snapshot,
        },
        '',
        as(pick(['operator', 'station', 'forge']), ''),
      ),
    ),
    () =>
      summons(pick(stations), {
        code,
        part: {
          work: earlier(pick([kinds.task, kinds.plan])),
          step: pick(['unit', 'implement', 'review']),
          name: 'api',
        },
      }),
    () => kinds.claim.draft({ project, paths: [pick(['a', 'a/b', 'c'])], expires: 1, part: undefined }),
    () => kinds.unclaim.draft({ claim: earlier(kinds.claim) }),
    () => {
      const { id } = pick(stations)
      return kinds.removal.draft({
        station: id,
        heads: pick([author.log.archive.forest.heads(id), [], [pack.hash]]),
        signature: new Uint8Array(pick([0, 64])),
      })
    },
    () =>
      kinds.admission.draft(
        signAdmission(author.log.crew, author.identity, {
          station: pick(stations).id,
          name: 'next',
          admin: false,
          invite: pack.hash,
          successor: true,
        }),
      ),
    () => kinds.handover.draft(about()),
    () => kinds.withdrawal.draft({ verdict: earlier(kinds.verdict), subject: tree }),
    () => kinds.forgetting.draft({ persona: 'forge', ...edit() }),
  ])()
}

/** Asks every view everything, and gives the answers as plain data. */
export async function everythingSeenBy(crew: Crew): Promise<unknown> {
  const { roster, assignments, mail, verdicts } = crew
  const entries = await latestEntries(crew.archive, Number.POSITIVE_INFINITY, () => true)
  const listings = [{}, { limit: 2 }, { projects: [project.id], limit: 3 }]
  const index = crew.memory.index('forge')
  const situation = { busy: 0, summonerIsOnline: true, nowMs: 0 }
  const seen = {
    roster: [roster.crewName, roster.members, roster.members.map(({ id }) => roster.addressesOf(id))],
    personas: [crew.personas.everAdvertised, ownersOf(crew.personas.all, 'src/a/x', 'src/a/x')],
    open: assignments.open.map((open) => [open, nextHostAction(open, { ...situation, persona: advert() })]),
    assignments: await Promise.all(listings.map((listing) => assignments.list(listing))),
    summoned: [assignments.projects, await assignments.latestOf('forge', 2)],
    mail: [mail.unread('operator').entries, mail.all('operator'), mail.all('operator', 2)],
    replies: entries.map(({ id }) => mail.repliesTo(id)),
    deliveries: entries.map((entry) =>
      addressingOf(entry)?.to.map((to) => crew.receipts.deliveryTo(to, entry)),
    ),
    reports: await crew.reports.list(),
    verdicts: [verdicts.gate(tree), await Promise.all(listings.map((listing) => verdicts.list(listing)))],
    memory: ['', ...words].map((text) =>
      index
        .recall({ text, projects: [project.id], limit: 99, nowMs: 0 })
        // The order of sums differs with the order of arrival, and with it their last digits.
        .map(({ id, score }) => `${id} ${score.toPrecision(6)}`),
    ),
    chains: [entries.map(({ id }) => crew.turnBudget.used(id)), [...crew.turnBudget.spent.pending].sort()],
    pausesAndInstructions: [
      assignments.open.map((open) => crew.pauses.on(open)),
      crew.instructions.latest(project.id, () => true),
    ],
    proposals: crew.proposals.open,
    tasks: kinds.task
      .among(entries)
      .map((filed) => taskFrom(crew, filed))
      .map(({ state, gates, closed, checks }) => [state, gates, closed, checks]),
    plans: kinds.plan
      .among(entries)
      .map((filed) => planFrom(crew, filed))
      .map(({ state, units }) => [state, units]),
    claims: crew.claims.resolved,
    blobReferences: [...crew.blobReferences.pending].sort(),
    history: entries
      .filter((entry) => isEvent(crew, entry, [project.id]))
      .flatMap((entry) => eventOf(crew, entry)),
  }
  return JSON.parse(JSON.stringify(seen, plainly))
}

function plainly(this: Record<string, unknown>, key: string): unknown {
  const value = this[key]
  if (value instanceof Entry) return `${value.id} ${value.text}`
  return value instanceof Uint8Array ? toHex(value) : value
}
