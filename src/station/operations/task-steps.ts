import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import type { Actor } from '../../crew/kinds.ts'
import { leadRole, operator } from '../../crew/names.ts'
import { short } from '../../crew/prompts/quoting.ts'
import { isDesignFixed, isSound, sizes } from '../../crew/workflow/evidence.ts'
import { globList } from '../../crew/workflow/paths.ts'
import { isOver, type Task } from '../../crew/workflow/task.ts'
import { findTarget, forkOf } from '../../host/code/index.ts'
import type { Station } from '../station.ts'
import { answerTo, checkoutOf } from '../workflow/steps.ts'
import { addVersion } from '../workflow/versions.ts'
import { describeTask } from '../workflow/views.ts'
import { anyText, id, name, oneOf, text } from './inputs.ts'
import { type Caller, call } from './operation.ts'
import { findReport } from './reports.ts'
import { assignmentNamed, codeToSend } from './snapshots.ts'
import { address, requireImplementer } from './tasks.ts'
import { changing, findTask, requireRight, takeStep } from './works.ts'

export const gateClosed = ({ closed }: Task) =>
  new CrewError('gate-closed', `The ${closed?.name} gate is closed. ${closed?.why}`)

export async function changeTask(station: Station, id: string, change: (task: Task) => Promise<unknown>) {
  const changeIfOpen = (task: Task) => {
    if (isOver(task))
      throw new CrewError('already-settled', `Task ${short(task.story.entry.id)} is ${task.state}.`)
    return change(task)
  }
  return describeTask(station, await changing(() => findTask(station, id), changeIfOpen))
}

/** Its repository, which only the station where it was made has. */
export function homeCheckout(station: Station, { story: { entry } }: Task) {
  const checkout = entry.station === station.crew.self && checkoutOf(station, entry)
  if (checkout) return checkout
  throw new CrewError(
    'not-here',
    `Do that on ${station.crew.roster.nameOf(entry.station)}, where the task was made.`,
  )
}

/** Evidence is taken for a gate that is closed or passed, never for one that lies ahead. */
function requireReached(task: Task, gate: string): void {
  if (task.gates.find(({ name }) => name === gate)?.state === 'pending') throw gateClosed(task)
}

async function soundReport(station: Station, task: Task, typed: string): Promise<string> {
  const { id } = await findReport(station, typed)
  if (isSound(task.story, id)) return id
  throw new CrewError('gate-closed', `Report ${short(id)} is unfinished, empty or rejected.`)
}

const designFields = {
  /** Paths or globs from the top of the project. */
  files: globList.min(1, 'name at least one file'),
  leavesAlone: text,
}

async function addDesign(
  station: Station,
  task: Task,
  actor: Actor,
  design: { files: string[]; leavesAlone?: string | undefined; report?: string | undefined },
) {
  const { story } = task
  requireRight(station, story, 'design', actor)
  requireReached(task, 'design')
  if (!design.leavesAlone) throw new CrewError('usage', 'A design also says what it leaves alone.')
  if (actor.name !== operator && isDesignFixed(story))
    throw new CrewError('forbidden', 'Work on the design has begun, so only a person can change it.')
  if (actor.name !== operator && design.files.some((glob) => /^[*./]+$/.test(glob)))
    throw new CrewError('usage', 'Name the files or folders, not the whole project.')
  const subject = design.report ? await soundReport(station, task, design.report) : ''
  await takeStep(station, story, 'design', actor, { subject, items: design.files, text: design.leavesAlone })
}

async function addChange(station: Station, task: Task, ref: string, caller: Caller): Promise<void> {
  const { crew } = station
  if (caller.actor.name !== operator)
    throw new CrewError('forbidden', 'Only a person can hand in a change. A lead has one made.')
  requireReached(task, 'implement')
  const busy = task.story.runsOf('implement').find(({ end }) => !end)
  if (busy)
    throw new CrewError('not-ended', `${busy.persona} is implementing it. Release ${short(busy.id)} first.`)
  const checkout = homeCheckout(station, task)
  const source = await assignmentNamed(station, ref)
  if (
    source &&
    crew.assignments
      .line(source)
      .some(({ acceptance, change }) => change && acceptance?.facts.role === leadRole)
  )
    throw new CrewError('cannot-implement', "That is a lead's work, and a lead cannot implement.")
  const taken = await codeToSend(station, checkout, { ref }, caller)
  const { tip } = await findTarget(checkout, task.facts.target)
  const parent =
    taken?.project.id === checkout.project.id &&
    (await forkOf(checkout, tip, source ? taken.snapshot.base : taken.snapshot.commit))
  if (!taken || !parent)
    throw new CrewError('no-code', `That code shares no history with ${task.facts.target}.`)
  await station.code.snapshot(checkout, { ref: parent, base: parent })
  const author = source
    ? crew.roster.address(source.persona, source.host)
    : crew.roster.address(operator, crew.self)
  await addVersion(station, task, { tree: taken.snapshot.tree, parent, author, source: source?.id ?? '' })
}

/** With nothing to add: lifts a hold, approves what is asked, or has what failed tried again. */
async function moveOn(
  station: Station,
  task: Task,
  actor: Actor,
  { text, persona }: { text?: string | undefined; persona?: string | undefined },
) {
  const { story, closed, state, versions } = task
  if (persona) requireImplementer(station, persona, task.facts.project.id)
  const items = persona ? [persona] : []
  if (state === 'held') await takeStep(station, story, 'resume', actor)
  const version = versions.at(-1)
  // New words for a change that has been made send it back to be mended.
  if (text && version && state !== 'working')
    return takeStep(station, story, 'retry', actor, { text, items, subject: version.snapshot.tree })
  if (text || persona) return takeStep(station, story, 'retry', actor, { text, items })
  if (state === 'held') return undefined
  if (!closed)
    throw new CrewError(
      'gate-closed',
      'Only shipping is left, which takes `crewmesh task ship` from a person.',
    )
  if (closed.asks) return takeStep(station, story, 'approve', actor, answerTo(closed.asks))
  const isOutOfRounds =
    closed.name === 'implement' && versions.length >= task.facts.rounds && actor.name !== operator
  const tries = story.runsOf(closed.name === 'checks' ? 'check' : closed.name)
  const hasFailed = tries.some(({ end, verdict }) => end && !verdict && !story.isRetriedSince(end))
  const wouldHelp = hasFailed || story.trouble() || (closed.name === 'implement' && version)
  if (state === 'working' || isOutOfRounds || !wouldHelp) throw gateClosed(task)
  return takeStep(station, story, 'retry', actor)
}

/** Gives a task evidence for its next gates, or else moves it on. */
export const taskAdvance = call({
  who: 'anyone',
  input: z.strictObject({
    id,
    class: oneOf(sizes).optional(),
    /** The research or, with `files`, the design. */
    report: id.optional(),
    ...z.object(designFields).partial().shape,
    /** A branch or an assignment that holds the change. */
    ref: z.string().min(1).optional(),
    /** Words for the next try, and who is to implement it. */
    text: text.optional(),
    persona: address.optional(),
  }),
  run: (station, input, caller) =>
    changeTask(station, input.id, async (task) => {
      const { actor } = caller
      const { class: size, report, files, leavesAlone, ref } = input
      const current = () => findTask(station, input.id)
      if (leavesAlone && !files)
        throw new CrewError('usage', 'A design also names the files that it will change.')
      if (size) {
        if (actor.name !== operator && task.triage && sizes.indexOf(size) < sizes.indexOf(task.triage.size))
          throw new CrewError(
            'forbidden',
            `It is ${task.triage.size}, and only a person can lower its class.`,
          )
        await takeStep(station, task.story, 'triage', actor, { name: size })
      }
      if (files) await addDesign(station, await current(), actor, { files, leavesAlone, report })
      else if (report) {
        requireReached(await current(), 'research')
        await takeStep(station, task.story, 'research', actor, {
          subject: await soundReport(station, task, report),
        })
      }
      if (ref) await addChange(station, await current(), ref, caller)
      if (!(size || files || report || ref) || input.text || input.persona)
        await moveOn(station, await current(), actor, input)
    }),
})

/** For the persona that has been summoned to design a task. */
export const design = call({
  who: 'persona',
  input: z.strictObject(designFields),
  run(station, input, { actor }) {
    const part = station.crew.assignments.get(actor.assignment)?.part
    if (part?.step !== 'design') throw new CrewError('forbidden', 'You were not summoned to design a task.')
    return changeTask(station, part.work, (task) => addDesign(station, task, actor, input))
  },
})

const waivable = ['research', 'design', 'checks', 'review', 'scope', 'guard']

/** A waiver covers what stands in the way now, and nothing that comes later. */
export const taskWaive = call({
  who: 'operator',
  input: z.strictObject({
    id,
    /** A gate or a check. Default: the gate that is closed. */ gate: name.optional(),
    reason: text,
  }),
  run: (station, input, { actor }) =>
    changeTask(station, input.id, async (task) => {
      const { story, checks, reviews, strays, guarded } = task
      const typed = input.gate ?? task.closed?.name ?? 'ship'
      const isCheck = !waivable.includes(typed) && checks.some(({ name }) => name === typed)
      const gate = isCheck ? 'checks' : typed
      if (!waivable.includes(gate))
        throw new CrewError(
          'usage',
          `${typed} cannot be waived. Choose from: ${[...waivable, ...checks.map(({ name }) => name)].join(', ')}.`,
        )
      const subject = task.versions.at(-1)?.snapshot.tree ?? ''
      const items = {
        checks: isCheck
          ? [typed]
          : checks.filter(({ state }) => state !== 'passed' && state !== 'skipped').map(({ name }) => name),
        review: reviews.rejects.map(({ entry }) => entry.id),
        scope: strays,
        guard: guarded,
      }[gate]
      if (items && !subject)
        throw new CrewError(
          'gate-closed',
          `There is no change yet, and a waiver of ${typed} is bound to one.`,
        )
      await takeStep(station, story, 'waive', actor, {
        name: gate,
        subject,
        items: items ?? [],
        text: input.reason,
      })
    }),
})

const halting = (act: 'hold' | 'cancel') =>
  call({
    who: 'anyone',
    input: z.strictObject({ id, reason: anyText.default('') }),
    run: (station, input, { actor }) =>
      changeTask(station, input.id, ({ story }) =>
        takeStep(station, story, act, actor, { text: input.reason }),
      ),
  })

/** What is running goes on, and nothing more is started or shipped until the task is advanced. */
export const taskHold = halting('hold')
export const taskCancel = halting('cancel')
