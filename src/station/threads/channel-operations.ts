import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { kinds, theOperator } from '../../crew/kernel/kinds.ts'
import { personasNamed } from '../../crew/personas/choose-host.ts'
import type { Channel } from '../../crew/threads/view.ts'
import { channelName, name, place } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import { write } from '../kernel/write.ts'
import { projectAt } from '../projects/resolve.ts'
import { channelNamed } from './find.ts'

const describe = ({ name, members, instructions }: Channel) => ({
  name,
  members,
  instructions: instructions.at(-1)?.text ?? '',
})

const channelOperation = (isNew: boolean) =>
  call({
    who: 'operator',
    input: z.strictObject({
      ...place,
      name: channelName,
      instructions: z
        .string()
        .max(limits.answerBytes, `is over ${limits.answerBytes} characters, and goes with every mention`)
        .optional(),
      add: z.array(name).default([]),
      remove: z.array(name).default([]),
    }),
    async run(core, input, caller) {
      const { crew, log } = core
      const { name, instructions, add: added, remove: removed } = input
      const project = await projectAt(core, input, caller)
      if (!isNew) channelNamed(crew, project?.id, name)
      else if (crew.channels.of(project?.id).some((channel) => channel.name === name))
        throw new CrewError('name-taken', `#${name} exists. Change it with \`crewmesh channel edit\`.`)
      for (const member of added) personasNamed(crew, member)
      const facts = { project, name, added, removed, instructs: instructions !== undefined }
      await write(log, theOperator, kinds.channel, facts, {
        text: instructions?.replaceAll('\r\n', '\n').trim(),
      })
      return describe(channelNamed(crew, project?.id, name))
    },
  })

export const channelCreate = channelOperation(true)
export const channelEdit = channelOperation(false)

export const channelList = call({
  who: 'anyone',
  input: z.strictObject(place),
  run: async (core, input, caller) =>
    core.crew.channels.of((await projectAt(core, input, caller))?.id).map(describe),
})
