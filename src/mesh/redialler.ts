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
  readonly #isWanted: (station: string) => boolean
  readonly #dial: (station: string) => Promise<void>
  readonly #campaigns = new Map<string, Campaign>()
  #stopped = false

  constructor(isWanted: (station: string) => boolean, dial: (station: string) => Promise<void>) {
    this.#isWanted = isWanted
    this.#dial = dial
  }

  problemWith(station: string): string | undefined {
    return this.#campaigns.get(station)?.problem
  }

  /** Dials soon, unless a dial is under way. */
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
    if (this.#stopped || !this.#isWanted(station)) {
      this.#campaigns.delete(station)
      return
    }
    const ceilingMs = Math.min(limits.redialLongestMs, limits.redialFirstMs * 2 ** campaign.failures)
    campaign.timer = setTimeout(
      () => void this.#attempt(station, campaign),
      ceilingMs * (0.5 + Math.random() / 2),
    )
  }

  #attempt(station: string, campaign: Campaign): Promise<void> {
    const dialled = this.#isWanted(station) ? this.#dial(station) : Promise.resolve()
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
