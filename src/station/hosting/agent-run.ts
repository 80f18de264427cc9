import { CrewError, codeOf, messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { nextEvent, type Source } from '../../base/waiting.ts'
import { pauseOn, trusts } from '../../crew/assignments/access.ts'
import { afterTurn, stationPrompts } from '../../crew/assignments/after-turn.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import type { AgentState } from '../../crew/kernel/kinds.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { isLead } from '../../crew/personas/leads.ts'
import type { AgentFailure, Turn } from '../../host/agent/types.ts'
import type { Definition } from '../../host/definitions.ts'
import type { Job } from '../../host/job.ts'
import type { WithScreens } from '../assignments/screens.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import type { SavedSession } from '../kernel/local-store.ts'
import { outOfTime, released, Stopped } from '../kernel/stopped.ts'
import type { WithMailboxes } from '../mail/mailbox-service.ts'
import { AgentSession } from './agent-session.ts'
import { actorOf, type Ending } from './endings.ts'
import { MailFeed } from './mail-feed.ts'
import { type AgentStatus, Progress } from './progress.ts'
import { Prompter } from './prompter.ts'

const agentFailures: AgentFailure[] = ['needs-login', 'out-of-quota', 'crashed']
const running: AgentStatus = { state: 'running', reason: '' }
const idle: AgentStatus = { state: 'idle', reason: 'It is waiting for mail.' }
const paused: AgentStatus = { state: 'paused', reason: 'Its turns are on hold until `crewmesh resume`.' }
const notFinishing: AgentStatus = { state: 'stalled', reason: 'It keeps ending its turn without finishing.' }
const silent: AgentStatus = { state: 'stalled', reason: 'It has gone silent.' }

export interface AgentRunOptions {
  assignment: Assignment
  definition: Definition
  job: Job
  saved: SavedSession
  isInPlace: boolean
  /** The agent's most recent output. */
  recentOutput(): string
}

/** Runs an agent's assignment turn by turn, and decides when a turn starts, is cut short or is the last. */
export class AgentRun {
  readonly mailFeed: MailFeed
  readonly #core: Core & WithDefinitions & WithMailboxes & WithScreens
  readonly #options: AgentRunOptions
  readonly #saved: SavedSession
  readonly #session: AgentSession
  readonly #prompter: Prompter
  readonly #progress: Progress
  /**
   * The station's text for the next turn. While it is defined, even as '', a turn is due without any mail.
   */
  #instruction: string | undefined
  #waitingStatus = idle
  /**
   * A failure that blocks further turns. `pause` is the id of the pause record that applied when it happened:
   * a later pause or resume clears the failure.
   */
  #failure: (AgentStatus & { pause: string | undefined }) | undefined
  #turnHistory = { denials: 0, wasNudged: false, awaitsAnswer: false }
  #hasJustCrashed = false
  #restarts = 0
  #finishing: Promise<void> | undefined
  #closingSinceMs: number | undefined

  constructor(core: Core & WithDefinitions & WithMailboxes & WithScreens, options: AgentRunOptions) {
    const { assignment, job, saved, isInPlace } = options
    this.#core = core
    this.#options = options
    this.#saved = saved
    this.#instruction = saved.isDue ? '' : undefined
    this.mailFeed = new MailFeed(core, actorOf(assignment), saved)
    this.#progress = new Progress(core, assignment)
    this.#prompter = new Prompter(core, assignment, { folder: job.cwd, isInPlace })
    this.#session = new AgentSession(core, assignment, job).on('forgot', () => {
      this.#prompter.forget()
      this.#turnHistory.wasNudged = false
    })
    this.#session.activeMs = saved.activeMs
  }

  /** The chain whose turn budget pays for this agent's messages and summonses. */
  get chain(): string {
    return this.#saved.chain
  }

  noteMailSent(): void {
    this.#turnHistory.awaitsAnswer = true
  }

  /** Records the agent's outcome. The turn may go on for `limits.closingMs`, so that it can save memories. */
  async finish(outcome: 'done' | 'failed', writeReport: () => Promise<void>): Promise<void> {
    if (this.#finishing !== undefined)
      throw new CrewError('already-finished', 'You have already finished. End your turn.')
    if (!this.#assignment.releaseAsked && this.mailFeed.hasUnmentionedMail())
      throw new CrewError(
        'unread-mail',
        'Not yet: mail came during this turn. Call inbox, act on it, then finish.',
      )
    this.#finishing = writeReport().then(() => {
      this.#saved.outcome = outcome
      this.#closingSinceMs ??= performance.now()
      return this.#save()
    })
    await this.#finishing
  }

  async run(): Promise<Ending> {
    try {
      while (!this.#saved.outcome) {
        await this.#untilDue()
        if (this.#assignment.releaseAsked) throw await this.#closingTurn().then(released)
        await this.#ordinaryTurn()
      }
      const failure = 'It could not do the task; its report says why.'
      return { state: this.#saved.outcome, reason: this.#saved.outcome === 'failed' ? failure : '' }
    } finally {
      await this.#session.close()
      this.#progress.publish()
    }
  }

  get #assignment(): Assignment {
    const { assignment } = this.#options
    return this.#core.crew.assignments.get(assignment.id) ?? assignment
  }

  /** The persona's definition, read at each use so that edits apply without a restart. */
  get #definition(): Definition {
    const current = this.#core.definitions.get(this.#options.assignment.persona)
    const definition = current?.runtime.kind === 'agent' ? current : this.#options.definition
    // An agent in the operator's own checkout stays read-only, however its definition is edited.
    return this.#options.isInPlace ? { ...definition, permissions: 'read' } : definition
  }

  get #pause() {
    return pauseOn(this.#core.crew, this.#options.assignment)
  }

  get #resets(): number {
    const now = this.#assignment
    return now.resets.filter(({ station }) => trusts(this.#core.crew, now, station)).length
  }

  get #changes(): Source[] {
    return [[this.#core.crew, 'changed']]
  }

  async #untilDue(): Promise<void> {
    const { signal } = this.#options.job
    let since: { state?: AgentState; ms: number } = { ms: 0 }
    while (!this.#assignment.releaseAsked) {
      signal.throwIfAborted()
      if (this.#resets > this.#saved.resets) await this.#reset()
      if (this.#failure && this.#failure.pause !== this.#pause?.entry.id) this.#failure = undefined
      const hold = this.#pause?.facts.paused ? paused : this.#failure
      if (!hold && (this.#instruction !== undefined || this.mailFeed.waiting.length > 0)) return

      const { state, reason } = hold ?? this.#waitingStatus
      this.#progress.publish({ state, reason })
      if (state !== since.state) since = { state, ms: Date.now() }
      const leftMs =
        since.ms + (state === 'stalled' ? this.#definition.patienceMs : limits.idleMs) - Date.now()
      if (leftMs <= 0) throw new Stopped('failed', `It was ${state} for too long. ${reason}`)
      await nextEvent(this.#changes, { signal, timeoutMs: Math.min(leftMs, limits.deadlineCheckMs) })
    }
  }

  async #reset(): Promise<void> {
    Object.assign(this.#saved, { resets: this.#resets, session: undefined })
    this.#failure = undefined
    this.#instruction = ''
    await this.#session.close()
    this.#core.screens.open(this.#options.assignment.id).line('■ Reset.')
  }

  async #ordinaryTurn(): Promise<void> {
    let turn: Turn | undefined
    try {
      this.#progress.publish(running)
      turn = await this.#turn()
    } catch (error) {
      if (!this.#saved.outcome) await this.#handleFailure(error)
    }
    if (turn) this.#followUp(turn)
    await this.#save()
    if (this.#saved.outcome) return
    this.#options.job.signal.throwIfAborted()
    const overrun = this.#overrun()
    if (overrun) throw overrun
  }

  async #turn(): Promise<Turn> {
    const saved = this.#saved
    const definition = this.#definition
    const agent = await this.#session.open(definition, saved.session)
    const isClosing = this.#closingSinceMs !== undefined
    // The agent takes seconds to start, and may have been released, paused or reset meanwhile.
    if (!isClosing && this.#isCalledOff()) return { end: 'cancelled', tokens: 0, costUsd: 0 }
    const mail = isClosing ? [] : this.mailFeed.waiting
    const input = {
      definition,
      mail,
      offered: saved.offered,
      instruction: this.#instruction ?? '',
      hasBegun: saved.turns > 0,
    }
    const prompt = await this.#prompter.compose({ ...input, recentOutput: this.#options.recentOutput() })
    if (mail.length > 0) this.#turnHistory.awaitsAnswer = false
    this.mailFeed.offer(mail)
    this.#instruction = stationPrompts.interrupted
    Object.assign(saved, { session: agent.sessionId, turns: saved.turns + 1 })
    await this.#save()

    let turn: Turn | undefined
    try {
      const mustEnd = () => {
        this.mailFeed.steerIfUrgent(agent)
        return this.#mustEnd()
      }
      turn = await this.#session.turn(agent, prompt, mustEnd, this.#changes)
      this.#progress.count(turn)
      return turn
    } finally {
      await this.#finishing
      await this.mailFeed.endTurn(
        saved.outcome !== undefined || (turn !== undefined && turn.end !== 'cancelled'),
      )
    }
  }

  #isCalledOff(): boolean {
    return Boolean(
      this.#assignment.releaseAsked || this.#pause?.facts.paused || this.#resets > this.#saved.resets,
    )
  }

  #mustEnd(): boolean {
    if (this.#options.job.signal.aborted) return true
    if (this.#closingSinceMs !== undefined) return performance.now() - this.#closingSinceMs > limits.closingMs
    this.#progress.publish(this.#session.silentMs > this.#definition.patienceMs ? silent : running)
    const isCutShort = this.#isCalledOff() || this.mailFeed.needsInterrupt
    return isCutShort || this.#session.hasOtherPolicyThan(this.#definition) || this.#overrun() !== undefined
  }

  #overrun(): Stopped | undefined {
    const { timeoutMs, maxTokens, patienceMs } = this.#definition
    const { activeMs, silentMs } = this.#session
    if (activeMs > timeoutMs) return outOfTime(timeoutMs)
    if (this.#progress.tokens > maxTokens)
      return new Stopped('failed', `It used more than its ${maxTokens} tokens.`)
    if (silentMs > 2 * patienceMs)
      return new Stopped('failed', `It was silent for ${(2 * patienceMs) / 1000} s.`)
    return undefined
  }

  #followUp({ end }: Turn): void {
    if (end === 'cancelled') return
    this.#hasJustCrashed = false
    this.#turnHistory.denials = end === 'denied' ? this.#turnHistory.denials + 1 : 0
    const next = afterTurn({
      ...this.#turnHistory,
      isLead: isLead(this.#core.crew, actorOf(this.#options.assignment)),
      hasHelpers: this.#core.crew.assignments.beneath(this.#options.assignment.id).length > 0,
      heardPerson: this.mailFeed.heardPerson,
    })
    this.#turnHistory.wasNudged ||= next === 'nudge'
    this.#instruction = {
      'carry-on': stationPrompts.denied,
      nudge: stationPrompts.nudge,
      idle: undefined,
      stalled: undefined,
    }[next]
    this.#waitingStatus = next === 'stalled' ? notFinishing : idle
  }

  /**
   * Restarts the agent after a crash, unless it keeps crashing. After any other agent failure the assignment
   * waits for `crewmesh resume`, and its mail stays unread. Other errors are rethrown.
   */
  async #handleFailure(error: unknown): Promise<void> {
    const state = agentFailures.find((failure) => failure === codeOf(error))
    if (!state) throw error
    const { crew, screens } = this.#core
    const { id } = this.#options.assignment
    const pause = this.#pause?.entry.id
    await this.#session.close()
    screens.open(id).line(`■ ${messageOf(error)}`)
    this.#instruction ??= ''
    const isFirstCrash = state === 'crashed' && !this.#hasJustCrashed
    this.#hasJustCrashed = state === 'crashed'
    if (isFirstCrash && this.#restarts++ < limits.restarts) return
    this.#restarts = 0
    const reason = `On ${crew.roster.nameOf(crew.self)}: ${messageOf(error)} Then run \`crewmesh resume ${short(id)}\`.`
    this.#failure = { state, reason, pause }
  }

  async #closingTurn(): Promise<void> {
    if (!this.#session.agent || this.#saved.turns === 0 || this.#pause?.facts.paused) return
    this.#instruction = stationPrompts.released
    this.#closingSinceMs = performance.now()
    this.#progress.publish(running)
    // The assignment ends as released even if this turn fails.
    await this.#turn().catch(() => {})
  }

  #save(): Promise<void> {
    Object.assign(this.#saved, { isDue: this.#instruction !== undefined, activeMs: this.#session.activeMs })
    return this.#core.localStore.put('session', this.#options.assignment.id, this.#saved)
  }
}
