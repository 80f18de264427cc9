import { messageOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'

interface Campaign {
  timer?: NodeJS.Timeout
  /** The attempt that is under way. */
  attempt?: Promise<void> | undefined
  failures: number
  /** Why the last attempt failed. */
  problem?: string
}

/** Dials each missing member for ever, with jittered back-off. */
export class Redialler {
  /** The longest wait between two dials. Undefined for a station that needs none. */
  readonly #patienceMs: (station: string) => number | undefined
  readonly #dial: (station: string) => Promise<void>
  readonly #campaigns = new Map<string, Campaign>()
  #stopped = false

  constructor(patienceMs: (station: string) => number | undefined, dial: (station: string) => Promise<void>) {
    this.#patienceMs = patienceMs
    this.#dial = dial
  }

  problemWith(station: string): string | undefined {
    return this.#campaigns.get(station)?.problem
  }

  /** Dials soon or, if a dial is under way, soon after that. */
  pursue(station: string): void {
    const campaign = this.#restart(station)
    if (!campaign.attempt) this.#schedule(station, campaign)
  }

  /** Dials at once. Resolves when this attempt, or the one already under way, is over, whatever came of it. */
  pursueNow(station: string): Promise<void> {
    const campaign = this.#restart(station)
    return campaign.attempt ?? this.#attempt(station, campaign)
  }

  stop(): void {
    this.#stopped = true
    for (const { timer } of this.#campaigns.values()) clearTimeout(timer)
  }

  #restart(station: string): Campaign {
    const campaign = this.#campaigns.get(station) ?? { failures: 0 }
    this.#campaigns.set(station, campaign)
    clearTimeout(campaign.timer)
    campaign.failures = 0
    return campaign
  }

  #schedule(station: string, campaign: Campaign): void {
    const longestMs = this.#patienceMs(station)
    if (this.#stopped || !longestMs) {
      this.#campaigns.delete(station)
      return
    }
    const ceilingMs = Math.min(longestMs, limits.redialFirstMs * 2 ** campaign.failures)
    campaign.timer = setTimeout(
      () => void this.#attempt(station, campaign),
      ceilingMs * (0.5 + Math.random() / 2),
    )
  }

  #attempt(station: string, campaign: Campaign): Promise<void> {
    const dialled = this.#patienceMs(station) ? this.#dial(station) : Promise.resolve()
    campaign.attempt = dialled
      .catch((error) => {
        campaign.problem = messageOf(error)
      })
      .then(() => {
        campaign.attempt = undefined
        campaign.failures++
        this.#schedule(station, campaign)
      })
    return campaign.attempt
  }
}
