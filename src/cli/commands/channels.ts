import type { Output } from '../../client/types.ts'
import { faint, type Line, nextStep, quoted, strong } from '../../output/model/lines.ts'
import type { CommandDefinition, Commands } from '../command.ts'
import { projectOption } from '../options.ts'
import { textOrStdin } from '../stdin.ts'

const channelLines = ({ name, members, instructions }: Output<'channelEdit'>): Line[] => [
  [strong(`#${name}`), faint(`  ${members.join(', ')}`)],
  ...quoted(instructions),
]

const names = (typed: string, earlier: string[] = []) => [
  ...earlier,
  ...typed.split(',').filter((name) => name.trim()),
]

const saveCommand = (
  operation: 'channelCreate' | 'channelEdit',
  summary: string,
  example: string,
): CommandDefinition => ({
  summary,
  examples: [example],
  define: (command, cli) =>
    command
      .argument('<name>', "the channel's name")
      .option('--instructions <text>', 'what every persona that is woken here is told; - reads stdin')
      .option('--add <personas>', 'members, with commas; any persona may call on them here', names)
      .option('--remove <personas>', 'members to take out', names)
      .option(...projectOption)
      .action(async (name, options) => {
        const instructions = options.instructions && (await textOrStdin(cli, options.instructions))
        const channel = await (await cli.connect())[operation]({ ...options, name, instructions })
        await cli.show(channel, () => [
          ...channelLines(channel),
          nextStep('Post in it', `message '#${channel.name}' TEXT`),
        ])
      }),
})

export const channelCommands: Commands = {
  channel: {
    summary: "A project's channels, where people and personas post",
    commands: {
      create: saveCommand(
        'channelCreate',
        'Make a channel',
        "channel create design --add forge,scout --instructions 'Argue from the code.'",
      ),
      edit: saveCommand(
        'channelEdit',
        "Change a channel's instructions or members",
        'channel edit design --remove scout',
      ),
      list: {
        summary: 'List the channels, with their members and instructions',
        examples: ['channel list'],
        define: (command, cli) =>
          command.option(...projectOption).action(async (options) => {
            const channels = await (await cli.connect()).channelList(options)
            await cli.show(channels, () => channels.flatMap(channelLines))
          }),
      },
    },
  },
}
