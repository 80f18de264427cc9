import type { Client } from '../../client/connect.ts'
import type { Output } from '../../client/types.ts'
import { caution, faint, nextStep, strong } from '../../output/model/lines.ts'
import { aligned } from '../../output/terminal/table.ts'
import type { AgentName } from '../installed-agents.ts'
import type { Invocation } from '../invocation.ts'
import type { PersonaInfo } from '../persona-options.ts'
import { checkReadiness, readinessLines } from '../readiness.ts'
import { agrees, choose } from './questions.ts'

const leadNames = ['atlas', 'vega', 'orion', 'lyra', 'rigel', 'altair', 'sirius', 'polaris']

const starters = [
  { name: 'scout', role: 'researcher', does: 'finds out how things are' },
  { name: 'sage', role: 'architect', does: 'designs a change' },
  { name: 'forge', role: 'engineer', does: 'makes it' },
  { name: 'lens', role: 'reviewer', does: 'judges it' },
  { name: 'harbor', role: 'tester', does: 'tries to break it' },
]

/** Offers personas that run on the installed agents, and adds those that are wanted. */
export class PersonaSetup {
  readonly #cli: Invocation
  readonly #crew: Client
  readonly #agents: [AgentName, ...AgentName[]]
  #chosen: AgentName | undefined
  #isChecked = false

  constructor(cli: Invocation, crew: Client, agents: [AgentName, ...AgentName[]]) {
    this.#cli = cli
    this.#crew = crew
    this.#agents = agents
  }

  /**
   * Each project is offered its own lead, since a lead that is busy with one project cannot serve another.
   */
  async offerLead(project: Output<'offers'>['project']): Promise<void> {
    const taken = new Set((await this.#crew.list()).map(({ name }) => name))
    let name = leadNames.find((free) => !taken.has(free)) ?? 'lead-1'
    for (let number = 2; taken.has(name); number++) name = `lead-${number}`

    await this.#cli.note('', 'A lead takes your request, reads the code and directs the others.')
    const isWanted = await this.#agrees(`Add ${name} as the lead${project ? ` of ${project.name}` : ''}?`)
    const added = isWanted && (await this.#add({ name, role: 'lead', project: project?.root }))
    await this.#crew.offerMade({ offer: 'lead' })
    if (added) await this.#announce([added])
  }

  async offerStarters(station: string): Promise<void> {
    const hosted = (await this.#crew.list()).filter((persona) => persona.station === station)
    const missing = starters.filter(({ name, role }) =>
      hosted.every((persona) => persona.name !== name && persona.role !== role),
    )
    const added = []
    if (missing.length > 0) {
      const rows = missing.map(({ name, role, does }) => ['', strong(name), role, faint(does)])
      await this.#cli.note('', 'Starter personas do the work, in any project:', ...(await aligned(rows)))
      if (await this.#agrees('Add them?'))
        for (const { name, role } of missing) added.push(await this.#add({ name, role }))
    }
    await this.#crew.offerMade({ offer: 'starters' })
    await this.#announce(added)
  }

  async #agrees(question: string): Promise<boolean> {
    const { station, stations } = await this.#crew.status()
    const others = stations.map(({ name }) => name).filter((name) => name !== station)
    if (others.length > 0)
      await this.#cli.note(
        caution(`If you agree, ${others.join(', ')} may run code on ${station} as your user, by a summons.`),
        nextStep('To narrow that later', 'persona edit NAME --allow STATION'),
      )
    return agrees(question)
  }

  async #add(fields: { name: string; role: string; project?: string | undefined }): Promise<PersonaInfo> {
    this.#chosen ??= await choose('On which agent?', this.#agents)
    return this.#crew.personaAdd({ ...fields, agent: this.#chosen, searchPath: process.env.PATH })
  }

  /** Prints the added personas. They all use one agent, so only the first one's readiness is checked. */
  async #announce(added: PersonaInfo[]): Promise<void> {
    const [first] = added
    if (!first) return
    const names = added.map(({ name }) => name).join(', ')
    await this.#cli.note(['Added ', strong(names), `, on ${first.agent}.`])
    if (this.#isChecked) return
    this.#isChecked = true
    await checkReadiness(this.#cli, first.name).then(
      (found) => (found.state === 'ready' ? undefined : this.#cli.note(...readinessLines(first.name, found))),
      (error: Error) => this.#cli.note(caution(error.message)),
    )
  }
}
