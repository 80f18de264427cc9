import { resolveHome } from '../../base/home.ts'
import type { Commands } from '../command.ts'
import { usageError } from '../failure.ts'

const defaultName = 'lead'
const asHelp = `the name that a window goes by; a second one gets NAME-2 (default: ${defaultName})`

const clients = ['claude', 'codex', 'gemini'] as const
const clientHelp = 'claude, codex or gemini'
const waking = {
  claude: 'Mail wakes an idle window.',
  codex: 'Mail wakes an idle window once it has used a crewmesh tool.',
  gemini:
    'A window hears of mail as each turn ends. Gemini loads no server in a folder that it does not trust.',
}

function oneOf<Word extends string>(words: readonly Word[], typed: string): Word {
  const word = words.find((candidate) => candidate === typed.toLowerCase())
  if (word) return word
  throw usageError(`"${typed}" is not one of: ${words.join(', ')}.`)
}

const loadInstallers = async () => (await import('../../mcp/install/index.ts')).installers

export const mcpCommands: Commands = {
  mcp: {
    summary: "Serve the crew's tools to an MCP client, on stdio",
    details: 'The window that runs this is a member, and can lead, for as long as it is open.',
    examples: ['mcp --as atlas'],
    define: (command, cli) =>
      command
        .option('--as <name>', asHelp)
        .option('--guest', 'offer no tools inside a summoned agent, which has its own')
        .option('--wake-by <means>', 'announce mail by `hook` or by `codex` queue', (typed) =>
          oneOf(['hook', 'codex'] as const, typed),
        )
        .action(async ({ as = defaultName, guest = false, wakeBy }) => {
          if (process.stdin.isTTY)
            await cli.note('Waiting for an MCP client on stdin. Set one up with `crewmesh mcp install`.')
          const { serveMcp } = await import('../../mcp/serve.ts')
          await serveMcp({ home: resolveHome(cli.home), name: as, isGuestOnly: guest, wakeBy })
        }),

    commands: {
      install: {
        summary: "Add the crew's tools, and waking on mail, to a client's user settings",
        examples: ['mcp install claude', 'mcp install codex --as atlas --no-wake'],
        define: (command, cli) =>
          command
            .argument('<client>', clientHelp, (typed) => oneOf(clients, typed))
            .option('--as <name>', asHelp)
            .option('--no-wake', 'let no mail start a turn')
            .action(async (client, { wake }) => {
              // The parent command `mcp` also declares --as, so commander gives the value to the parent.
              const { as: name = defaultName } = command.optsWithGlobals() as { as?: string }
              const changed = await (await loadInstallers())[client]({
                home: resolveHome(cli.home),
                name,
                wakes: wake,
              })
              await cli.show({ client, name, changed }, () => [
                changed.length > 0 ? `Changed ${changed.join(' and ')}.` : 'It was already set up.',
                `Each ${client} window that you open from now on joins the crew as ${name}.`,
                ...(wake ? [waking[client]] : []),
              ])
            }),
      },

      uninstall: {
        summary: "Take what `mcp install` added out of a client's settings",
        examples: ['mcp uninstall claude'],
        define: (command, cli) =>
          command
            .argument('<client>', clientHelp, (typed) => oneOf(clients, typed))
            .action(async (client) => {
              const changed = await (await loadInstallers())[client](undefined)
              await cli.show({ client, changed }, () => [
                changed.length > 0 ? `Removed from ${changed.join(' and ')}.` : 'It was not installed.',
              ])
            }),
      },

      wake: {
        summary: "Tell a client's hook of its window's new mail",
        details:
          'Hooks from `mcp install` run this. If there is new mail, it says so on stderr and exits with 2.',
        examples: ['mcp wake --wait'],
        define: (command, cli) =>
          command.option('--wait', 'wait until there is some').action(async ({ wait = false }) => {
            const { requestNotice } = await import('../../mcp/wake/hook.ts')
            const notice = await requestNotice(resolveHome(cli.home), wait)
            if (!notice) return
            // Claude Code and Gemini CLI both pass a hook's stderr to the model when the hook exits with 2.
            process.exitCode = 2
            await cli.note(notice)
          }),
      },
    },
  },
}
