import type { Entry } from '../../log/entry.ts'
import { endStateOf } from '../assignments/assignment.ts'
import { briefingIn } from '../assignments/briefing.ts'
import { assignmentIdOf } from '../assignments/view.ts'
import type { Crew } from '../kernel/crew.ts'
import { type Kind, kinds, timeOf } from '../kernel/kinds.ts'
import { operator } from '../kernel/names.ts'
import { short } from '../kernel/quoting.ts'
import { describeRecipients } from '../mail/recipients.ts'
import { postIn } from '../threads/view.ts'
import { namePaths } from '../workflow/gate-state.ts'

/** One line of the paper trail. */
export interface Event {
  id: string
  time: string
  kind: string
  from: string
  to: string | null
  /** What happened, in the station's words. Empty for a message. */
  summary: string
  /** The author's own words. */
  text: string
  /** Its text was erased. */
  redacted?: true
  /** Its station wrote it after being removed from the crew, so it has no effect. */
  excluded?: true
}

type Description = { kind: string; summary: string; to?: string; text?: string }
type Describer = (crew: Crew, entry: Entry) => Description | undefined

function describer<Facts>(
  kind: Kind<Facts>,
  describe: (facts: Facts, crew: Crew, entry: Entry) => Description,
): [number, Describer] {
  return [
    kind.code,
    (crew, entry) => {
      const facts = kind.of(entry)
      return facts && describe(facts, crew, entry)
    },
  ]
}

// Kinds that are not listed here, such as receipts and addresses, are left out of the paper trail.
const describers = new Map([
  describer(kinds.founding, ({ crewName }) => ({ kind: 'founding', summary: `founded ${crewName}` })),
  describer(kinds.removal, ({ station }, crew, entry) => ({
    kind: 'removal',
    summary: station === entry.station ? 'left' : `removed ${crew.roster.nameOf(station)}`,
  })),
  describer(kinds.redaction, ({ record }) => ({ kind: 'redaction', summary: `redacted ${short(record)}` })),
  describer(kinds.admission, ({ station, admin, successor }, crew) => ({
    kind: 'admission',
    summary: successor
      ? 'changed its key'
      : `admitted ${crew.roster.nameOf(station)}${admin ? ' as an admin' : ''}`,
  })),
  describer(kinds.message, (facts, crew) => ({
    kind: 'message',
    summary: '',
    to: describeRecipients(crew, facts),
  })),
  describer(kinds.channel, ({ name, added, removed }) => ({
    kind: 'channel',
    summary: [`set up #${name}`, ...added.map((one) => `+${one}`), ...removed.map((one) => `-${one}`)].join(
      ' ',
    ),
  })),
  describer(kinds.threadNote, ({ thread, act }) => ({
    kind: 'thread',
    summary: `thread ${short(thread)}: ${act}`,
  })),
  describer(kinds.reportOpened, (facts, crew, { id }) => ({
    kind: 'report',
    summary: `report ${short(id)}`,
    to: describeRecipients(crew, facts),
  })),
  describer(kinds.persona, ({ name, role, removed }) => ({
    kind: 'persona',
    summary: removed ? `removed ${name}` : `offers ${name} as ${role}`,
  })),
  describer(kinds.summons, ({ persona, host, part }, crew, entry) => ({
    kind: 'summons',
    summary: `summons ${short(entry.id)}${part ? ` for ${short(part.work)}: ${`${part.step} ${part.name}`.trim()}` : ''}`,
    text: briefingIn(entry).task,
    to: crew.roster.address(persona, host),
  })),
  describer(kinds.acceptance, ({ assignment }) => ({
    kind: 'acceptance',
    summary: `started ${short(assignment)}`,
  })),
  describer(kinds.release, ({ assignment }) => ({
    kind: 'release',
    summary: `released ${short(assignment)}`,
  })),
  describer(kinds.reset, ({ assignment }) => ({ kind: 'reset', summary: `reset ${short(assignment)}` })),
  describer(kinds.pause, ({ paused, scope }, crew) => ({
    kind: 'pause',
    summary: `${paused ? 'paused' : 'resumed'} ${crew.roster.has(scope) ? 'its own work' : short(scope) || 'the crew'}`,
  })),
  describer(kinds.proposal, ({ host }, crew, { id }) => ({
    kind: 'proposal',
    summary: `proposes ${short(id)}`,
    to: crew.roster.address(operator, host),
  })),
  describer(kinds.instructions, ({ project }) => ({
    kind: 'instructions',
    summary: `set the instructions for ${project?.name ?? 'every project'}`,
  })),
  describer(kinds.question, (_facts, _crew, { id }) => ({ kind: 'question', summary: `asks ${short(id)}` })),
  describer(kinds.answer, ({ question, approved }) => ({
    kind: 'answer',
    summary: `${approved ? 'approved' : 'denied'} ${short(question)}`,
  })),
  describer(kinds.ending, ({ assignment, outcome }) => ({
    kind: 'ending',
    summary: `${short(assignment)} ${endStateOf(outcome)}`,
  })),
  describer(kinds.verdict, ({ pass, subject }) => ({
    kind: 'verdict',
    summary: `${pass ? 'PASS' : 'REJECT'} on ${short(subject)}`,
  })),
  describer(kinds.withdrawal, ({ verdict }) => ({
    kind: 'withdrawal',
    summary: `withdrew verdict ${short(verdict)}`,
  })),
  describer(kinds.task, ({ target }, _crew, { id }) => ({
    kind: 'task',
    summary: `task ${short(id)}, for ${target}`,
  })),
  describer(kinds.plan, (_facts, _crew, { id }) => ({
    kind: 'plan',
    summary: `plan ${short(id)}`,
    text: '',
  })),
  describer(kinds.step, ({ work, act, name, subject, snapshot }) => ({
    kind: 'step',
    summary: [`${short(work)}:`, act, name, short(snapshot?.tree ?? subject)].filter(Boolean).join(' '),
  })),
  describer(kinds.claim, ({ paths }, _crew, { id }) => ({
    kind: 'claim',
    summary: `claim ${short(id)} on ${namePaths(paths)}`,
  })),
  describer(kinds.unclaim, ({ claim }) => ({ kind: 'unclaim', summary: `claim ${short(claim)} ended` })),
  // The text is left out, so that the paper trail does not show a memory that has been forgotten.
  describer(kinds.memory, ({ persona, origin }, _crew, { id }) => ({
    kind: 'memory',
    summary: `${origin ? 'edited' : 'added'} ${persona}'s memory ${short(origin || id)}`,
    text: '',
  })),
  describer(kinds.forgetting, ({ persona, origin }) => ({
    kind: 'forgetting',
    summary: `forgot ${persona}'s memory ${short(origin)}`,
  })),
])

/** Whether an entry is part of the paper trail, of one project or of all. */
export function isEvent(crew: Crew, entry: Entry, projects: string[] | undefined): boolean {
  if (!describers.has(entry.record.kind)) return false
  if (!projects) return true
  const assignment = assignmentIdOf(entry)
  const parentId =
    kinds.step.of(entry)?.work ?? kinds.unclaim.of(entry)?.claim ?? kinds.threadNote.of(entry)?.thread
  const about = parentId ? crew.archive.entry(parentId) : entry
  const own =
    (
      kinds.verdict.of(about) ??
      kinds.task.of(about) ??
      kinds.plan.of(about) ??
      kinds.claim.of(about) ??
      kinds.channel.of(about) ??
      postIn(about)
    )?.project ?? (assignment ? crew.assignments.get(assignment)?.code?.project : undefined)
  return !own || projects.includes(own.id)
}

export function eventOf(crew: Crew, entry: Entry): Event[] {
  const description = describers.get(entry.record.kind)?.(crew, entry)
  if (!description) return []
  const { kind, summary, to, text = entry.text } = description
  return [
    {
      id: entry.id,
      time: timeOf(entry),
      kind,
      from: crew.roster.authorOf(entry),
      to: to || null,
      summary,
      text: crew.redactions.has(entry.id) ? '' : text,
      ...(crew.redactions.has(entry.id) && { redacted: true as const }),
      ...(!crew.roster.counts(entry) && { excluded: true as const }),
    },
  ]
}
