import { CrewError } from '../../base/errors.ts'
import { init } from '../../client/lifecycle.ts'
import { bad, faint, strong } from '../../output/model/lines.ts'
import { foundedLines, joinedLines, joinWithProgress } from '../enrolment.ts'
import type { Invocation } from '../invocation.ts'
import { withProgress } from '../progress.ts'
import { ask } from './questions.ts'

/** Founds a crew or joins one, asking again after a failure that another answer could avoid. */
export async function enrol(cli: Invocation): Promise<void> {
  await cli.note(
    [strong('crewmesh'), ' joins the coding agents on your machines into one crew.'],
    faint('This machine is in none yet. Ctrl-C leaves; `crewmesh --help` lists commands.'),
    '',
  )
  while (true) {
    const answer = await ask('Press Enter to found a crew, or paste an invite to join one:')
    if (answer === '') return found(cli)
    if (await tryToJoin(cli, answer.replace(/^crewmesh join\s+/, ''))) return
  }
}

async function found(cli: Invocation): Promise<void> {
  const founded = await withProgress(
    cli,
    () => 'Starting the station…',
    () => init({ home: cli.home }),
  )
  await cli.note(...foundedLines(founded), '')
  await ask('Press Enter once you have put the key somewhere safe.')
}

async function tryToJoin(cli: Invocation, invite: string): Promise<boolean> {
  try {
    const joined = await joinWithProgress(cli, { invite }).catch(async (error) => {
      if (!(error instanceof CrewError) || error.code !== 'name-taken') throw error
      return joinWithProgress(cli, { invite, station: await ask('Its name is taken. Name this station:') })
    })
    await cli.note(...joinedLines(joined))
    return true
  } catch (error) {
    if (!(error instanceof CrewError) || error.code === 'interrupted') throw error
    await cli.note([bad('error: '), error.message], '')
    return false
  }
}
