import type { Client } from '../../client/connect.ts'
import { start } from '../../client/lifecycle.ts'
import { accent, caution } from '../../output/model/lines.ts'
import { openDashboard } from '../commands/dashboard.ts'
import { installedAgents, installLines } from '../installed-agents.ts'
import type { Invocation } from '../invocation.ts'
import { withProgress } from '../progress.ts'
import { enrol } from './enrol.ts'
import { PersonaSetup } from './persona-setup.ts'
import { ask } from './questions.ts'

/** Sets up this machine or this project if either is new, then opens the dashboard. */
export async function setUpAndOpenDashboard(cli: Invocation, isInCrew: boolean): Promise<void> {
  if (!isInCrew) await enrol(cli)
  await withProgress(
    cli,
    () => 'Starting the station…',
    () => start({ home: cli.home }),
  )
  const crew = await cli.connect()
  // The dashboard will cover the screen, so the user first gets time to read any new output.
  if ((await makeOffers(cli, crew)) || !isInCrew) await ask('Press Enter to open the dashboard.')

  const { lead } = await crew.offers()
  if (!lead) return openDashboard(cli)
  const address = `${lead.name}@${(await crew.status()).station}`
  const hasNamesake = (await crew.list()).filter(({ name }) => name === lead.name).length > 1
  const input = `/summon ${hasNamesake ? address : lead.name} `
  await openDashboard(cli, lead.assignment ? { attach: lead.assignment } : { input })
}

/** Resolves with whether there is anything new on the screen to read. */
async function makeOffers(cli: Invocation, crew: Client): Promise<boolean> {
  const [{ project, lead, made }, { station }] = await Promise.all([crew.offers(), crew.status()])
  const [agent, ...others] = installedAgents()
  if (!agent) {
    if (lead || made.includes('install-advice')) return false
    await adviseInstalling(cli)
    await crew.offerMade({ offer: 'install-advice' })
    return true
  }

  // Outside a project, a lead is offered only to a station that has none.
  const hasAnyLead = async () =>
    (await crew.list()).some((one) => one.role === 'lead' && one.station === station)
  const needsLead = !made.includes('lead') && !(project ? lead?.isOwn : await hasAnyLead())
  const needsStarters = !made.includes('starters')
  if (!needsLead && !needsStarters) return false

  const before = (await crew.list()).length
  await cli.note('', `Found ${[agent, ...others].join(', ')} on this machine.`)
  const setup = new PersonaSetup(cli, crew, [agent, ...others])
  if (needsLead) await setup.offerLead(project)
  if (needsStarters) await setup.offerStarters(station)
  await cli.note('')
  return (await crew.list()).length > before
}

async function adviseInstalling(cli: Invocation): Promise<void> {
  await cli.note(
    '',
    caution('No coding agent is installed here. Install one, log in to it, and run `crewmesh` again:'),
    ...(await installLines()),
    '',
    "Without one you can summon other stations' personas, send messages and reports,",
    'and make a persona of any command:',
    ['  ', accent("crewmesh persona add harbor --role tester --run 'npm test'")],
    ['To watch a crew at work: ', accent('crewmesh demo')],
    '',
  )
}
