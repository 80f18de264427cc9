import { messageOf } from '../base/errors.ts'
import { limits } from '../base/limits.ts'

interface Campaign {
  timer: NodeJS.Timeout | undefined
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
    const campaign = this.#campaigns.get(station)
    if (campaign && !campaign.timer) return
    clearTimeout(campaign?.timer)
    this.#schedule(station, { ...campaign, timer: undefined, failures: 0 })
  }

  /** Dials at once. Resolves when this first attempt is over, whatever came of it. */
  async pursueNow(station: string): Promise<void> {
    const campaign = this.#campaigns.get(station)
    if (campaign && !campaign.timer) return
    clearTimeout(campaign?.timer)
    await this.#attempt(station, { timer: undefined, failures: 0 })
  }

  stop(): void {
    this.#stopped = true
    for (const { timer } of this.#campaigns.values()) clearTimeout(timer)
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
    this.#campaigns.set(station, campaign)
  }

  async #attempt(station: string, campaign: Campaign): Promise<void> {
    campaign.timer = undefined
    this.#campaigns.set(station, campaign)
    try {
      if (this.#isWanted(station)) await this.#dial(station)
    } catch (error) {
      campaign.problem = messageOf(error)
    }
    campaign.failures++
    this.#schedule(station, campaign)
  }
}
